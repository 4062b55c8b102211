// The syntax tree. Local names are already resolved to slots; the names of items are not.
#pragma once

#include "frontend/Sources.h"
#include "runtime/base/BigInt.h"

#include <optional>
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
  bool isMutable = false, isRead = false;
  /// The latest local that was in scope when this one was declared.
  Slot previous = noSlot;
};

/// A name, `_`, or a tuple of bindings.
struct Binding {
  Span span;
  Slot slot = noSlot;
  std::vector<Binding> members;
};

struct TypeExpr {
  enum class Kind { Named, Int, Fix, Ufix, Array, Tuple };

  Kind kind;
  Span span;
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
};

struct Unary {
  /// '-', '!' or '~'.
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

/// `.0`, `[i]` or `[a..b]`.
struct Suffix {
  enum class Kind { Member, Index, Slice };

  Kind kind;
  Span span;
  size_t member = 0;
  /// The index, or the bounds of a slice, which may each be left out.
  const Expr *first = nullptr, *last = nullptr;
  bool includesLast = false;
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

struct Loop {
  Binding binding;
  /// Without `last`, `first` is an array.
  const Expr *first, *last = nullptr;
  bool includesLast = false;
  const Expr *body;
  /// Whether this is `[for ...]`, which gives an array.
  bool collects = false;
  /// Whether every iteration of the loop around it runs it, and with the same bounds.
  bool repeatsAlike = false;
  /// From `for` up to the body.
  Span header;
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

/// `_` has no `first`, and a single value no `last`.
struct Pattern {
  Span span;
  const Expr *first = nullptr, *last = nullptr;
  bool includesLast = false;
};

struct Match {
  const Expr *subject;
  std::vector<std::vector<Pattern>> patterns;
  std::vector<const Expr *> bodies;
  Assigned assigned;
};

/// Statements are expressions that give no value.
struct Expr {
  Span span;
  std::variant<Number, Bool, String, Name, Call, Unary, Cast, Chain, Access, List, Repeat, Loop,
               Let, Assign, Block, If, Match>
      node;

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
  enum class Kind { Import, Constant, Function, Table };

  Kind kind;
  /// An import's name is its path.
  std::string name;
  Span nameSpan;
  bool isEntryPoint = false;
  std::vector<Parameter> parameters;
  /// The type of a constant or of a function's result.
  const TypeExpr *type = nullptr;
  const Expr *body = nullptr;
  std::vector<Local> locals;
  /// The number of expressions in it.
  size_t size = 0;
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
};

} // namespace lutc::frontend::ast
