// The partial evaluator: it inlines, unrolls and proves ranges, and leaves a flat circuit.
#pragma once

#include "frontend/DebugLines.h"
#include "frontend/Elaborator/RealMath.h"
#include "frontend/Elaborator/Watch.h"
#include "frontend/Syntax/Tree.h"
#include "frontend/Values/Indexing.h"

#include <llvm/ADT/StringMap.h>

namespace lutc::frontend {

/// A value, and the text that gave it.
struct Operand {
  Value value;
  Span span;
};

/// The type declared for an expression's value, which literals are rounded to.
struct Hint {
  const Type *type = nullptr;
  /// Under a selection, only decimals with no binary form are rounded.
  bool isSelected = false;

  Hint member(size_t index) const {
    bool hasIt = type && (type->kind == Type::Kind::Array || index < type->length);
    return {hasIt ? type->member(index) : nullptr, isSelected};
  }
};

/// A `lut fn`, evaluated. Its last parameter's index varies fastest.
struct Table {
  std::vector<const Type *> parameters;
  const Type *result = nullptr;
  lut::TableOp entries;
};

/// An item, and what has been worked out about it.
struct Definition {
  const ast::Item *item;
  size_t position;
  bool isUnderWay = false, isEvaluated = false;
  /// Of a constant, of a `lut fn` or of a type. Null if that failed.
  Value value;
  std::unique_ptr<Table> table;
  const Type *type = nullptr;
  bool isCalled = false;
};

struct ElaborationOptions {
  /// Parses the built-in functions that are written in the language, when one is first called.
  std::function<const ast::Program &()> readLibrary;
  /// If this names a function that is no entry point, it is built as the only one.
  std::string helper;
  /// Gets each `dbg` of each entry point.
  DebugLinesByEntry *debugLines = nullptr;
  /// Is shown the value of every expression.
  Watch *watch = nullptr;
  /// Whether to try the functions that nothing calls on their declared types, for warnings. The
  /// program then needs no entry point.
  bool triesUncalled = false;
  /// Kept from one compilation to the next.
  MathMemo *mathMemo = nullptr;
};

/// An expression's text, in parentheses unless any operator may follow it as it is.
std::string asOperand(const std::string &text);

/// Like "a tuple of 2 members", for a binding of a tuple or an array.
std::string describeList(const ast::Binding &binding);

class Elaborator {
public:
  Elaborator(Context &context, mlir::ModuleOp module, ElaborationOptions options);

  /// Adds the program's entry points to the module, which is valid only if there were no errors.
  void elaborate(const ast::Program &program);
  std::vector<std::string> dataFiles() const;

  // What the evaluation of a `lut fn` needs.
  Value evaluate(const ast::Expr &expr, Hint hint = {});
  Value apply(ast::Operator op, const Operand &a, const Operand &b);
  Definition *find(std::string_view name);
  const Value &constantOf(Definition &definition, Span use);
  const Table &tableOf(Definition &definition, Span use);
  /// The position of a field or a variant.
  size_t positionOf(const Type &type, const ast::Label &label);
  const Type *typeOf(const ast::TypeExpr &type);
  [[noreturn]] void failAtName(const ast::Name &name, Span span);
  [[noreturn]] void failAtFunction(const ast::Call &call, std::vector<std::string_view> builtIn);
  void requireArguments(const ast::Call &call, Span span, size_t count);

  Context &context;
  Values values;
  const ElaborationOptions options;

private:
  struct Variable {
    Value value;
    const Type *declared = nullptr;
  };

  /// An exit that some inputs take, and whose place has not been reached yet. Of a list of them,
  /// the first whose condition holds is the one that is taken.
  struct Exit {
    ast::Target target;
    /// Within the innermost arm, loop or function that holds it. Null if that failed.
    Value condition;
    /// The result, or the variables that the loop assigns.
    std::vector<Value> carried;
    Span span;
  };

  /// The `break`s of a loop so far.
  struct Breaks {
    std::vector<Exit> each;
    /// All of them as one, which carries what each variable would hold if the loop ended now.
    std::optional<Exit> merged;
    /// For each variable, whether it has been a constant on the path that takes none.
    std::vector<bool> isConstant;
  };

  /// Thrown out of an expression that has an operand whose end no path reaches.
  struct Left {};

  /// The exits that were under way at some point, and the branches.
  struct Mark {
    size_t exits, depth;
  };

  /// A `dbg`, whose values go into the IR after all else.
  struct Shown {
    Operand operand;
    Span call;
    size_t turn;
  };

  /// The locals of one call.
  struct Frame {
    explicit Frame(const Definition &owner) : owner(owner), variables(owner.item->locals.size()) {}

    const Definition &owner;
    std::vector<Variable> variables;
    /// The variables that the innermost selection will choose between.
    const ast::Assigned *selected = nullptr;
    /// How often the innermost loop's body is sure to run, counting this time.
    uint64_t sureRuns = 1;
    const Type *resultType = nullptr;
    /// From the outermost.
    std::vector<const ast::Loop *> loops;
    /// The code that is being evaluated is in a branch that takes none of them.
    std::vector<Exit> exits;
  };

  /// `if`, `match`, `&&` and `||` are all a list of guarded arms.
  struct Arms {
    size_t conditions;
    const ast::Assigned &assigned;
    /// Null if it has failed.
    llvm::function_ref<Value(size_t)> condition;
    /// The body with the number `conditions` runs if none holds.
    llvm::function_ref<Operand(size_t, Hint)> body;
    /// Chooses between the bodies' values, if that is not an ordinary selection.
    llvm::function_ref<Value(const Value &, const Value &, const Value &)> merge;
  };

  // Items.cpp
  void declare(const ast::Program &program);
  void define(Definition &definition, Span use, llvm::function_ref<void()> work);
  void buildTable(Definition &definition);
  void buildEntryPoint(Definition &definition);
  bool buildHelper();
  void tryUncalled();
  /// Fails in silence if the name may be that of an item with a syntax error.
  void requireNotLost(std::string_view name) const;

  // Calls.cpp
  /// `receiver` is the value of a method's first argument.
  Value call(Definition &callee, const ast::Call &call, Span span, const Value &receiver);
  /// Evaluates the body of a function whose parameters are bound in `own`.
  Value enter(Frame &own, Definition &callee, Span span);
  Value lookUp(const Table &table, std::vector<Value> arguments, Span span);
  Value argumentOf(const ast::Call &call, size_t index, const Type *type, const Value &receiver);
  void requireCallDepth(Span span);
  Definition *calleeOf(const ast::Call &call, const Value &receiver);
  Value evaluate(const ast::Call &call, const ast::Expr &expr, Hint hint);

  // Exits.cpp
  Value evaluate(const ast::Exit &exit, const ast::Expr &expr, Hint hint);
  Value evaluateBody(const ast::Expr &body, const Type *resultType);
  Mark mark() const { return {frame->exits.size(), circuit.depth()}; }
  std::vector<Exit> takeExits(size_t first);
  /// Adds the exits of an arm, which is taken if `condition` is `outcome`.
  void addExits(llvm::ArrayRef<Exit> exits, const Value &condition, bool outcome);
  std::vector<Exit> groupByTarget(llvm::ArrayRef<Exit> exits);
  /// Goes on in the branches that take none of the exits since `start`.
  void resume(Mark start);
  std::optional<Exit> land(ast::Target target, Mark start, const std::vector<Value> *reached);
  Exit mergeExits(llvm::ArrayRef<Exit> exits, const std::vector<Value> *reached,
                  bool needsCondition);
  std::vector<Value> valuesOf(const ast::Assigned &slots) const;

  // NamedTypes.cpp
  const Type *declaredType(Definition &definition, Span use);
  const Type *namedType(const ast::TypeExpr &type);
  const Type &structType(const ast::TypeExpr &type);
  void checkOwner(const ast::Item &item);
  Definition *findMember(const Type &owner, std::string_view name);
  [[noreturn]] void failAtMember(const Type &owner, const ast::Label &label, const char *kind);
  void requireAllFields(const Type &type, llvm::ArrayRef<ast::Label> fields, Span span,
                        const char *remedy);
  Value evaluate(const ast::Path &path, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Construction &construction, const ast::Expr &expr, Hint hint);

  // Expressions.cpp
  /// Like `evaluate`, but gives `never` where that throws `Left`.
  Value flow(const ast::Expr &expr, Hint hint = {});
  Operand operand(const ast::Expr &expr) { return {evaluate(expr), expr.span}; }
  /// Reports the errors of expressions whose values an earlier failure has made useless.
  void checkOnly(llvm::ArrayRef<const ast::Expr *> exprs);
  void watch(Span span, const Value &value);
  /// Null if it fails.
  Value tryEvaluate(const ast::Expr &expr, Hint hint = {});
  /// Evaluates them all, and so reports all their errors, before it fails.
  std::vector<Operand> evaluateAll(llvm::ArrayRef<const ast::Expr *> exprs, Hint hint = {});
  Value literal(const mpq_class &value, bool isDecimal, Hint hint);
  Value makeArray(std::vector<Operand> elements);
  Value evaluate(const ast::Number &number, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Bool &boolean, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::String &string, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Name &name, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::List &list, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Repeat &repeat, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Interval &range, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Access &access, const ast::Expr &expr, Hint hint);
  void checkIndexes(llvm::ArrayRef<ast::Suffix> suffixes);
  Step stepInto(const Type &shape, const ast::Suffix &suffix, Span whole);
  Value slice(const Value &array, const ast::Suffix &suffix);

  // Operators.cpp
  Value evaluate(const ast::Unary &unary, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Cast &cast, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Chain &chain, const ast::Expr &expr, Hint hint);
  Value evaluateLogical(const ast::Chain &chain);
  /// `left && right()` or `left || right()`. `left` may be null.
  Value shortCircuit(const Value &left, bool isAnd, const ast::Expr &right,
                     const ast::Assigned &assigned);
  Value compare(ast::Operator op, const Operand &a, const Operand &b);
  const Type *findUnordered(const Type &type);
  Value divide(const Operand &a, const Operand &b);
  Value shift(bool isLeft, const Operand &a, const Operand &b);
  Value bitwise(ast::Operator op, const Operand &a, const Operand &b);

  // Statements.cpp
  Value evaluate(const ast::Block &block, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Let &let, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Assign &assign, const ast::Expr &expr, Hint hint);
  /// Whether any path reaches its end.
  bool execute(const ast::Statement &statement);
  void warnIfDiscarded(const ast::Expr &statement);
  void assign(const ast::Assign &assign, const ast::Expr &expr, bool &hasValue);
  /// `value` may be null.
  void bind(const ast::Binding &binding, Value value, const Type *declared);
  ast::Slot assignedVariable(const ast::Expr &target, std::vector<const ast::Suffix *> &suffixes);

  // Loops.cpp
  Value evaluate(const ast::Loop &loop, const ast::Expr &expr, Hint hint);
  void adaptRange(const ast::Loop &loop, BigInt &first, BigInt &step, BigInt &count);
  uint64_t countIterations(const ast::Loop &loop, const BigInt &count);
  Value iterate(const ast::Loop &loop, Breaks &breaks, Hint hint);
  void finishLoop(const ast::Loop &loop, Breaks &breaks, bool isReached);

  // Selections.cpp
  Value evaluate(const ast::If &conditional, const ast::Expr &expr, Hint hint);
  Value choose(const Arms &arms, Hint hint);
  Value mergeResults(const Value &condition, const Operand &ifTrue, const Operand &ifFalse);

  // Patterns.cpp
  /// A range for each number, bool or variant in a subject.
  using Box = std::vector<Range>;
  Value evaluate(const ast::Match &match, const ast::Expr &expr, Hint hint);
  Value matches(const Value &subject, const ast::Alternatives &patterns);
  Value matches(const Value &subject, const ast::Pattern &pattern);
  void bindNames(const Value &subject, const ast::Alternatives &patterns);
  bool matchesAll(const ast::Pattern &pattern);
  BigInt patternValue(const Value &subject, const ast::Expr &expr);
  /// Null at an open end.
  std::pair<std::optional<BigInt>, std::optional<BigInt>>
  patternBounds(const Value &subject, const ast::Pattern &pattern);
  void requireMembers(const Value &subject, const ast::Pattern &pattern);
  Box boxOf(const Value &subject);
  std::vector<Box> boxesOf(const Value &subject, const ast::Alternatives &patterns);
  void requireCovered(const Value &subject, const ast::Match &match, Span span);

  // Checks.cpp: each `require` gives the value, or fails with advice.
  const Value &requireBool(const Operand &operand);
  /// A scalar or a decimal.
  const Value &requireNumber(const Operand &operand);
  const Value &requireScalar(const Operand &operand);
  const Value &requireInteger(const Operand &operand, const char *role);
  const Value &requireArray(const Operand &operand);
  const Value &requireValue(const Operand &operand);
  const Value &requireDivisor(const Operand &operand);
  Value requireNotNegative(const Operand &operand, const char *role);
  Value requireWidth(Value value, Span span);
  BigInt constantInteger(const ast::Expr &expr, const char *role);
  BigInt arrayLength(const ast::Expr &expr);
  /// Fails, unless only a branch that no input takes has the fault: then it gives a stand-in.
  Value rangeFault(const Value &value, const BigInt &standIn, Span span, const std::string &message,
                   Notes notes = {});
  /// "'x' is 3" or "'x' can reach 3".
  std::string describeReach(const std::string &subject, const Value &value, const BigInt &units);

  // Declarations.cpp
  const Type *buildType(const ast::TypeExpr &type);
  const Type *numberType(const ast::TypeExpr &type);
  /// `role` is how a message names the type, like "the result type".
  Value evaluateAs(const ast::Expr &expr, const Type *type, const char *role);
  Value fit(const Value &value, const Type &type, const ast::Expr &source, const char *role);
  /// Null if it does not fit.
  Value tryFit(const Value &value, const Type &type);
  Value tryFitLeaf(const Value &leaf, const Type &type);
  void reportMisfit(Value value, const Type *type, const ast::Expr *source, const char *role);
  void reportMisfitLeaf(const Value &leaf, const Type &type, const ast::Expr &source,
                        const std::string &path, const char *role);

  // Builtins.cpp and Load.cpp
  /// Fails unless there is one of that name, which takes such arguments.
  void checkBuiltIn(const ast::Call &call, Span span);
  Value builtIn(const ast::Call &call, Span span, Hint hint, const Value &receiver);
  std::vector<Value> scalarsOf(const Operand &array);
  Value extreme(lut::Binary kind, const std::vector<Operand> &arguments);
  Value dot(const Operand &a, const Operand &b);
  Value contains(const Operand &array, const Operand &sought);
  Value argmax(const Operand &array);
  Value rotate(bool isLeft, const ast::Call &call, const Type &type,
               const std::vector<Operand> &arguments);
  Value load(const ast::Call &call, Span span, Hint hint);

  // Library.cpp
  Value callLibrary(std::string_view name, std::vector<Value> arguments);
  Value onArray(std::string_view name, const Operand &array, bool takesBools);
  Value squareRoot(const Operand &operand);
  Value logarithm(const Operand &operand);
  Value power(const Operand &base, const Operand &exponent);
  Value withRange(const Value &result, const Value &argument, const Range &range);

  // DebugLines.cpp
  void show(const Operand &operand, Span call);
  /// Adds what the entry point's `dbg`s need to its results.
  DebugLines finishDebugLines(llvm::SmallVectorImpl<mlir::Value> &results);

  const ast::Program *program = nullptr;
  mlir::ModuleOp module;
  Circuit circuit;
  Arithmetic arithmetic;
  Logic logic;
  Indexing indexing;

  llvm::StringMap<Definition> definitions, library;
  /// Set while an entry point's `dbg`s are gathered.
  std::optional<std::vector<Shown>> shown;
  std::vector<Circuit::Turn> turns;
  Frame *frame = nullptr;
  llvm::DenseMap<const ast::TypeExpr *, const Type *> fixedTypes;
  std::map<std::tuple<std::string, const Type *, bool>, Value> loaded;
  uint64_t callDepth = 0, calls = 0, iterations = 0;
  uint64_t tableEntries = 0, tableSteps = 0, standIns = 0;
};

} // namespace lutc::frontend
