// The partial evaluator: it inlines, unrolls and proves ranges, and leaves a flat circuit.
#pragma once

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
  /// Of a constant, or of a `lut fn`. Null if that failed.
  Value value;
  std::unique_ptr<Table> table;
};

/// Whether integer code has a built-in function of this name.
bool isBuiltIn(std::string_view name);

class Elaborator {
public:
  Elaborator(Context &context, mlir::ModuleOp module);

  /// Adds the program's entry points to the module, which is valid only if there were no errors.
  void elaborate(const ast::Program &program);
  std::vector<std::string> dataFiles() const;

  // What the evaluation of a `lut fn` needs.
  Value evaluate(const ast::Expr &expr, Hint hint = {});
  Value apply(ast::Operator op, const Operand &a, const Operand &b);
  Definition *find(std::string_view name);
  const Value &constantOf(Definition &definition, Span use);
  const Table &tableOf(Definition &definition, Span use);
  const Type *typeOf(const ast::TypeExpr &type);
  [[noreturn]] void failAtName(const ast::Name &name, Span span);
  [[noreturn]] void failAtFunction(const ast::Call &call, std::vector<std::string_view> builtIn);
  void requireArguments(const ast::Call &call, Span span, size_t count);

  Context &context;
  Values values;

private:
  struct Variable {
    Value value;
    const Type *declared = nullptr;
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
  };

  /// `if`, `match`, `&&` and `||` are all a list of guarded arms.
  struct Arms {
    size_t conditions;
    const ast::Assigned &assigned;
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
  Value call(Definition &callee, const ast::Call &call, Span span);
  Value lookUp(const Table &table, const ast::Call &call, Span span);
  void requireCallDepth(Span span);
  Value evaluate(const ast::Call &call, const ast::Expr &expr, Hint hint);

  // Expressions.cpp
  Operand operand(const ast::Expr &expr) { return {evaluate(expr), expr.span}; }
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
  Value evaluate(const ast::Access &access, const ast::Expr &expr, Hint hint);
  Step stepInto(const Type &shape, const ast::Suffix &suffix, Span whole);
  Value slice(const Value &array, const ast::Suffix &suffix);

  // Operators.cpp
  Value evaluate(const ast::Unary &unary, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Cast &cast, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Chain &chain, const ast::Expr &expr, Hint hint);
  Value evaluateLogical(const ast::Chain &chain);
  Value compare(ast::Operator op, const Operand &a, const Operand &b);
  Value divide(const Operand &a, const Operand &b);
  Value shift(bool isLeft, const Operand &a, const Operand &b);
  Value bitwise(ast::Operator op, const Operand &a, const Operand &b);

  // Statements.cpp
  Value evaluate(const ast::Block &block, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Let &let, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Assign &assign, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Loop &loop, const ast::Expr &expr, Hint hint);
  void execute(const ast::Statement &statement);
  void bind(const ast::Binding &binding, Value value, const Type *declared);
  ast::Slot assignedVariable(const ast::Expr &target, std::vector<const ast::Suffix *> &suffixes);
  uint64_t countIterations(const ast::Loop &loop, const BigInt &count);

  // Selections.cpp
  Value evaluate(const ast::If &conditional, const ast::Expr &expr, Hint hint);
  Value evaluate(const ast::Match &match, const ast::Expr &expr, Hint hint);
  Value matches(const Value &subject, const ast::Pattern &pattern);
  Value choose(const Arms &arms, Hint hint);
  Value mergeResults(const Value &condition, const Operand &ifTrue, const Operand &ifFalse);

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
  const Type *namedType(Span span);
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
  Value builtIn(const ast::Call &call, Span span, Hint hint);
  std::vector<Value> scalarsOf(const Operand &array);
  Value extreme(lut::Binary kind, const std::vector<Operand> &arguments);
  Value dot(const Operand &a, const Operand &b);
  Value argmax(const Operand &array);
  Value rotate(bool isLeft, const ast::Call &call, const Type &type,
               const std::vector<Operand> &arguments);
  Value load(const ast::Call &call, Span span, Hint hint);

  mlir::ModuleOp module;
  Circuit circuit;
  Arithmetic arithmetic;
  Logic logic;
  Indexing indexing;

  llvm::StringMap<Definition> definitions;
  Frame *frame = nullptr;
  llvm::DenseMap<const ast::TypeExpr *, const Type *> fixedTypes;
  std::map<std::tuple<std::string, const Type *, bool>, Value> loaded;
  uint64_t callDepth = 0, calls = 0, iterations = 0;
  uint64_t tableEntries = 0, tableSteps = 0, standIns = 0;
};

} // namespace lutc::frontend
