// The syntax tree. Local names are already resolved to slots; the names of items are not.
#pragma once

#include "frontend/Sources.h"
#include "runtime/base/BigInt.h"

#include <optional>
#include <set>
#include <variant>

namespace lutc::frontend::ast {

struct Expr;

/// An index into the locals of one item. Each binding has its own, in order of appearance.
using Slot = int32_t;
constexpr Slot noSlot = -1;

/// The variables from outside a construct that something inside it assigns.
using Assigned = std::vector<Slot>;

struct Local {
  std::string_view name;
  Span span;
  bool isMutable = false;
  /// The latest local that was in scope when this one was declared.
  Slot previous = noSlot;
  /// Where its scope ends.
  uint32_t scopeEnd = UINT32_MAX;
  std::vector<Span> uses;
};

struct TypeExpr;

/// The name of a field, a variant or a method, where it is written.
struct Label {
  std::string_view text;
  Span span;
};

/// A name, `_`, or a tuple, an array or a struct of bindings.
struct Binding {
  Span span;
  Slot slot = noSlot;
  std::vector<Binding> members;
  /// For a struct: its type, the field of each member, and whether `..` stands for the others.
  const TypeExpr *type = nullptr;
  std::vector<Label> fields;
  bool hasRest = false;
  bool isArray = false;

  bool takesApart() const { return type || !members.empty(); }
};

struct TypeExpr {
  enum class Kind { Named, Int, Fix, Ufix, Array, Tuple };

  Kind kind;
  Span span;
  /// Of a named type. `Self` is already replaced.
  std::string_view name;
  std::vector<const TypeExpr *> members;
  /// The two arguments of a number type, or the length of an array.
  std::vector<const Expr *> arguments;
  /// If not, it means the same each time that it is met.
  bool readsLocals = false;
  bool isLasting = false;
};

enum class Operator {
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitXor,
  BitOr,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  And,
  Or
};

inline bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }
inline bool isBitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::BitOr; }
inline bool isLogical(Operator op) { return op == Operator::And || op == Operator::Or; }
inline bool isComparison(Operator op) {
  return op >= Operator::Equal && op <= Operator::GreaterEqual;
}

struct Number {
  mpq_class value;
  /// Whether it is written with a point or an exponent.
  bool isDecimal;
};

struct Bool {
  bool value;
};

struct String {
  std::string bytes;
};

struct Name {
  std::string_view text;
  /// `noSlot` if it is not a local.
  Slot slot;
  /// The latest local in scope.
  Slot scope;
};

struct Call {
  std::string_view name;
  Span nameSpan;
  const TypeExpr *typeArgument = nullptr;
  std::vector<const Expr *> arguments;
  /// The `Date` of `Date::new(...)`.
  const TypeExpr *owner = nullptr;
  /// Whether the first argument is written before the name, as in `a.min(b)`.
  bool isMethod = false;
  /// Whether it is the statement `a.sort();`, whose result goes to `a`.
  bool isInPlace = false;
};

/// A variant, or a constant of an `impl`.
struct Path {
  const TypeExpr *owner;
  Label name;
};

/// `Date { year: 2001, ..base }`.
struct Construction {
  const TypeExpr *type;
  std::vector<Label> fields;
  std::vector<const Expr *> values;
  const Expr *base = nullptr;
};

struct Unary {
  /// '-', '!' or '~'. A '&' or a '*' has no effect, and no node.
  char op;
  const Expr *operand;
};

struct Cast {
  const Expr *operand;
  const TypeExpr *type;
};

/// Operators of one precedence, applied from left to right.
struct Chain {
  struct Link {
    Operator op;
    const Expr *operand;
  };

  const Expr *first;
  std::vector<Link> links;
  Assigned assigned;
  bool readsLocals = false;
};

/// `.0`, `.year`, `[i]` or `[a..b]`.
struct Suffix {
  enum class Kind { Member, Field, Index, Slice };

  Kind kind;
  Span span;
  size_t member = 0;
  /// The index, or the bounds of a slice, which may each be left out.
  const Expr *first = nullptr, *last = nullptr;
  bool includesLast = false;
  Label field;
};

struct Access {
  const Expr *base;
  std::vector<Suffix> suffixes;
};

struct List {
  bool isTuple;
  std::vector<const Expr *> elements;
};

struct Repeat {
  const Expr *element, *count;
};

/// `(a..b)`, which is valid only where Shorthands.h takes it in. Its ends may each be left out.
struct Interval {
  const Expr *first, *last;
  bool includesLast;
};

/// What an exit goes to the end of: 0 for the function, then each loop around it and that loop's
/// body in turn, from the outermost.
using Target = unsigned;

/// `return`, `break` or `continue`.
struct Exit {
  Target target;
  const Expr *value = nullptr;
};

struct Loop {
  Binding binding;
  /// Without `last`, `first` is an array.
  const Expr *first, *last = nullptr;
  bool includesLast = false;
  /// The calls of `rev` and `step_by` on its range, in order.
  std::vector<const Expr *> adapters;
  const Expr *body;
  /// Whether this is `[for ...]`, which gives an array.
  bool collects = false;
  /// Whether every iteration of the loop around it runs it, and with the same bounds.
  bool repeatsAlike = false;
  /// From `for` up to the body.
  Span header;
  /// That of its `break`. Its `continue` has the next.
  Target target = 0;
  /// Whether a `break` or a `continue` has one of those two. If so, `assigned` is set.
  bool isTarget = false;
  Assigned assigned;
  /// Whether it holds any exit.
  bool mayEndEarly = false;
};

struct Let {
  Binding binding;
  const TypeExpr *type;
  const Expr *value;
};

struct Assign {
  const Expr *target;
  std::optional<Operator> op;
  const Expr *value;
};

struct Statement {
  const Expr *expr;
  bool hasSemicolon;
  Assigned assigned;
};

struct Block {
  std::vector<Statement> statements;
  const Expr *result = nullptr;
  /// The locals that its own statements declare.
  std::vector<Slot> declared;
};

/// `if`, with every `else if` after it. An `else` is one more body than there are conditions.
struct If {
  std::vector<const Expr *> conditions, bodies;
  Assigned assigned;
};

struct Pattern;
using Alternatives = std::vector<Pattern>;

/// A value, a range whose ends may each be left out, a tuple, or with none of these, `_`.
struct Pattern {
  Span span;
  const Expr *first = nullptr, *last = nullptr;
  bool isRange = false, includesLast = false;
  std::vector<Alternatives> members;
  /// For `first`, if it is a name that could be a new one. Only the items tell, which come later.
  Binding binding;

  bool isWildcard() const { return !first && !last && members.empty(); }
};

struct Match {
  const Expr *subject;
  std::vector<Alternatives> patterns;
  /// Null for an arm without an `if`.
  std::vector<const Expr *> guards;
  std::vector<const Expr *> bodies;
  Assigned assigned;
};

/// Statements are expressions that give no value.
struct Expr {
  Span span;
  std::variant<Number, Bool, String, Name, Path, Call, Construction, Unary, Cast, Chain, Access,
               List, Repeat, Interval, Loop, Exit, Let, Assign, Block, If, Match>
      node;
  /// Whether it is a name that also names a field, as in `Date { day }`.
  bool isShorthand = false;

  template <class Node>
  const Node *as() const {
    return std::get_if<Node>(&node);
  }
};

/// The text that gives a body's value.
inline Span resultSpanOf(const Expr &body) {
  const auto *block = body.as<Block>();
  return block && block->result ? block->result->span : body.span;
}

struct Parameter {
  Binding binding;
  const TypeExpr *type = nullptr;
  bool isPublic = false;
};

struct Item {
  enum class Kind { Import, Constant, Function, Table, Alias, Struct, Enum };

  Kind kind;
  /// An import's name is its path, and that of an item in an `impl` is like `Date::later`.
  std::string name;
  Span nameSpan;
  /// All its text, and that up to its body.
  Span span, heading;
  /// The type of the `impl` that it is in.
  const TypeExpr *owner = nullptr;
  bool takesSelf = false;
  /// The fields of a struct, with their types, or the variants of an enum.
  std::vector<Label> labels;
  std::vector<const TypeExpr *> fieldTypes;
  /// Whether a struct or an enum derives `PartialOrd`.
  bool isOrdered = false;
  bool isEntryPoint = false;
  std::vector<Parameter> parameters;
  /// The type of a constant, of an alias or of a function's result.
  const TypeExpr *type = nullptr;
  const Expr *body = nullptr;
  std::vector<Local> locals;
  /// The number of expressions in it.
  size_t size = 0;

  bool isType() const { return kind >= Kind::Alias; }
  bool isCallable() const { return kind == Kind::Function || kind == Kind::Table; }
};

/// Owns the nodes.
struct Arena {
  std::deque<Expr> expressions;
  std::deque<TypeExpr> types;
};

struct Program {
  Arena arena;
  /// In order, with each import replaced by the items that it brings in.
  std::vector<Item> items;
  /// The names in items that were left out for a syntax error. What needs one fails in silence.
  std::set<std::string_view> lostNames;
  /// Whether a whole file was left out, so that any name may be lost.
  bool lacksFile = false;

  bool mayHaveLost(std::string_view name) const { return lacksFile || lostNames.contains(name); }
};

} // namespace lutc::frontend::ast
