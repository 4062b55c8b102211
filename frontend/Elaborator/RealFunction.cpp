#include "frontend/Elaborator/RealFunction.h"

#include "frontend/Builtins.h"
#include "frontend/Elaborator/RealMath.h"
#include "runtime/io/data/Format.h"
#include "runtime/io/data/Text.h"

#include <llvm/Support/Format.h>

#include <cmath>
#include <numbers>

namespace lutc::frontend {

namespace {

using ast::Expr;
using ast::Operator;
using Kind = Type::Kind;

struct Real {
  Kind kind = Kind::Number;
  double number = 0;
  std::shared_ptr<const std::vector<Real>> items;
  unsigned depth = 0;
  /// Of a constant that is a struct or a variant.
  const Type *named = nullptr;
  /// Whether it comes from a `return`, and so is the function's result.
  bool isReturned = false;
};

Real realNumber(double number) { return {Kind::Number, number}; }
Real realBool(bool value) { return {Kind::Bool, double(value)}; }

const char *describeKind(Kind kind) {
  constexpr const char *names[] = {"a bool", "a number", "an array", "a tuple"};
  return names[static_cast<int>(kind)];
}

std::string formatReal(double number) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.17g", number);
  return text;
}

double realOfUnits(const BigInt &units, unsigned fraction) {
  if (units.fits_sint_p())
    return std::ldexp(units.get_d(), -static_cast<int>(fraction));
  return nearestDouble(mpq_class(units) >> fraction);
}

const MathFunction *findMathFunction(std::string_view name) {
  auto found = std::ranges::find(mathFunctions(), name, &MathFunction::name);
  return found == mathFunctions().end() ? nullptr : &*found;
}

class RealEvaluator {
public:
  RealEvaluator(Elaborator &elaborator, const ast::Item &item, const Table &table, uint64_t &steps)
      : elaborator(elaborator), context(elaborator.context), item(item), table(table), steps(steps),
        locals(item.locals.size()) {}

  std::vector<BigInt> tabulate() {
    size_t size = 1;
    for (const Type *type : table.parameters) {
      arguments.push_back(type->range.lo);
      size *= type->range.size().get_ui();
    }
    std::vector<BigInt> entries;
    entries.reserve(size);
    for (size_t entry = 0; entry < size; ++entry) {
      entries.push_back(evaluateEntry());
      for (size_t i = arguments.size(); i-- > 0;) {
        if (++arguments[i] <= table.parameters[i]->range.hi)
          break;
        arguments[i] = table.parameters[i]->range.lo;
      }
    }
    return entries;
  }

private:
  BigInt evaluateEntry() {
    context.stopIfCancelled();
    if (steps > context.limits.tableSteps)
      context.stop(item.nameSpan,
                   pastLimit("this table", context.limits.tableSteps, "table steps"));
    for (auto [parameter, type, units] :
         llvm::zip_equal(item.parameters, table.parameters, arguments))
      if (parameter.binding.slot != ast::noSlot)
        locals[parameter.binding.slot] = realNumber(realOfUnits(units, type->fraction));
    Real result = flow(*item.body);
    require(result, Kind::Number, item.body->span);
    double units = roundToUnits(result.number, table.result->fraction);
    if (std::isnan(units))
      context.fail(item.nameSpan,
                   inQuotes(item.name) + " is not a number (NaN)" + describeArguments(),
                   {"narrow the parameter types, or give those arguments a result with 'if'"});
    const Range &range = table.result->range;
    if (std::isinf(units))
      return units > 0 ? range.hi : range.lo;
    return lut::clamp(BigInt(units), range);
  }

  std::string describeArguments() const {
    std::string text;
    for (auto [parameter, type, units] :
         llvm::zip_equal(item.parameters, table.parameters, arguments)) {
      ast::Slot slot = parameter.binding.slot;
      text += text.empty() ? " for " : ", ";
      text += slot == ast::noSlot ? "_" : item.locals[slot].name;
      text += " = " + formatNumber(units, type->fraction);
    }
    return text;
  }

  [[noreturn]] void refuse(Span span, const std::string &what) {
    context.fail(
        span, "a 'lut fn' cannot use " + what,
        {"it may use arithmetic, comparisons, 'let', 'if', 'return', constants, the real functions "
         "and other 'lut fn's"});
  }

  Real evaluate(const Expr &expr) {
    Real value = flow(expr);
    if (value.isReturned)
      refuse(expr.span, "'return' inside an operand");
    return value;
  }

  Real flow(const Expr &expr) {
    ++steps;
    llvm::SaveAndRestore depth = context.descend(expr.span);
    return std::visit([&](const auto &node) { return evaluate(node, expr); }, expr.node);
  }

  Real expect(const Expr &expr, Kind kind) {
    Real value = evaluate(expr);
    require(value, kind, expr.span);
    return value;
  }

  void require(const Real &value, Kind kind, Span span) {
    if (value.named)
      refuse(span, "a struct or a variant, other than to read a constant's field");
    if (value.kind != kind)
      context.fail(span, std::string("expected ") + describeKind(kind) + ", but " +
                             context.quote(span) + " is " + describeKind(value.kind));
  }

  double number(const Expr &expr) { return expect(expr, Kind::Number).number; }
  bool truth(const Expr &expr) { return expect(expr, Kind::Bool).number != 0; }

  /// The value of an expression that is the same for every entry.
  template <class Make>
  Real once(const Expr &expr, Make make) {
    auto known = fixed.find(&expr);
    return known != fixed.end() ? known->second : fixed.try_emplace(&expr, make()).first->second;
  }

  Real fromConstant(const Value &value) {
    const Type *named = value.shape()->names ? value.shape() : nullptr;
    if (!value.isAggregate())
      return {
          .kind = value.shape()->kind, .number = nearestDouble(rationalOf(value)), .named = named};
    Real &known = aggregates[value.get()];
    if (!known.items) {
      auto items = std::make_shared<std::vector<Real>>();
      for (const Value &element : elaborator.values.elements(value))
        items->push_back(fromConstant(element));
      known = {value.shape()->kind, 0, std::move(items), 0, named};
    }
    return known;
  }

  /// A declared type takes the nearest multiple of its step, as it does from an input row.
  BigInt unitsFor(const Type &type, const Expr &expr) {
    double value = number(expr), units = roundToUnits(value, type.fraction);
    if (!std::isfinite(units) || !type.range.contains(BigInt(units)))
      context.fail(expr.span,
                   context.quote(expr.span) + " is " + formatReal(value) + describeArguments() +
                       ", which does not fit " + nameOf(type),
                   {"widen the type, or bound the value with 'min' and 'max'"});
    return BigInt(units);
  }

  Real evaluate(const ast::Number &literal, const Expr &expr) {
    return once(expr, [&] { return realNumber(nearestDouble(literal.value)); });
  }

  Real evaluate(const ast::Bool &literal, const Expr &) { return realBool(literal.value); }

  Real evaluate(const ast::Name &name, const Expr &expr) {
    if (name.slot != ast::noSlot)
      return locals[name.slot];
    return once(expr, [&] {
      Definition *definition = elaborator.find(name.text);
      if (definition && definition->item->kind == ast::Item::Kind::Constant)
        return fromConstant(elaborator.constantOf(*definition, expr.span));
      if (definition || name.text != "PI")
        elaborator.failAtName(name, expr.span);
      return realNumber(std::numbers::pi);
    });
  }

  Real evaluate(const ast::Unary &unary, const Expr &expr) {
    if (unary.op == '~')
      refuse(expr.span, "bitwise operators");
    return unary.op == '-' ? realNumber(-number(*unary.operand)) : realBool(!truth(*unary.operand));
  }

  Real evaluate(const ast::Chain &chain, const Expr &expr) {
    Real left = evaluate(*chain.first);
    for (const auto &[op, operand] : chain.links) {
      bool takesBools = op == Operator::Equal || op == Operator::NotEqual || isBitwise(op);
      Kind kind =
          isLogical(op) || (takesBools && left.kind == Kind::Bool) ? Kind::Bool : Kind::Number;
      require(left, kind, chain.first->span);
      if (isLogical(op) && (left.number != 0) == (op == Operator::Or))
        break;
      double right = expect(*operand, kind).number;
      if (kind == Kind::Bool || !(isShift(op) || isBitwise(op)))
        left = apply(op, left.number, right);
      else if (chain.readsLocals || !std::isfinite(left.number) || !std::isfinite(right))
        refuse(expr.span, "shifts or bitwise operators, except on constants");
      else
        left = fromConstant(elaborator.apply(op, exact(left.number, chain.first->span),
                                             exact(right, operand->span)));
    }
    return left;
  }

  Operand exact(double number, Span span) {
    return {elaborator.values.literal(number, false, span), span};
  }

  static Real apply(Operator op, double a, double b) {
    switch (op) {
    case Operator::Add:
      return realNumber(a + b);
    case Operator::Subtract:
      return realNumber(a - b);
    case Operator::Multiply:
      return realNumber(a * b);
    case Operator::Divide:
      return realNumber(a / b);
    case Operator::Remainder:
      return realNumber(b == 0 ? a : std::fmod(a, b));
    case Operator::Equal:
      return realBool(a == b);
    case Operator::NotEqual:
    case Operator::BitXor:
      return realBool(a != b);
    case Operator::Less:
      return realBool(a < b);
    case Operator::LessEqual:
      return realBool(a <= b);
    case Operator::Greater:
      return realBool(a > b);
    case Operator::GreaterEqual:
      return realBool(a >= b);
    case Operator::And:
    case Operator::BitAnd:
      return realBool(a != 0 && b != 0);
    case Operator::Or:
    case Operator::BitOr:
      return realBool(a != 0 || b != 0);
    default:
      llvm_unreachable("shifts are done on exact values");
    }
  }

  Real evaluate(const ast::List &list, const Expr &expr) {
    auto items = std::make_shared<std::vector<Real>>();
    for (const Expr *element : list.elements)
      items->push_back(evaluate(*element));
    if (items->empty())
      context.fail(expr.span, "an array needs at least one element");
    // Each level is freed by recursion.
    unsigned depth = 0;
    for (const Real &part : *items)
      depth = std::max(depth, part.depth + 1);
    if (depth > context.limits.nesting)
      context.fail(expr.span, pastLimit("this value", context.limits.nesting, "levels of nesting"));
    return {list.isTuple ? Kind::Tuple : Kind::Array, 0, std::move(items), depth};
  }

  Real evaluate(const ast::Access &access, const Expr &) {
    Real value = evaluate(*access.base);
    Span span = access.base->span;
    for (const ast::Suffix &suffix : access.suffixes) {
      if (suffix.kind == ast::Suffix::Kind::Slice)
        refuse(suffix.span, "slices");
      if (suffix.kind == ast::Suffix::Kind::Field) {
        if (!value.named || !value.named->isStruct())
          context.fail(span, context.quote(span) + " is not a struct");
        value = Real((*value.items)[elaborator.positionOf(*value.named, suffix.field)]);
        span = span.to(suffix.span);
        continue;
      }
      require(value, suffix.first ? Kind::Array : Kind::Tuple, span);
      double index = suffix.first ? number(*suffix.first) : suffix.member;
      if (!(index >= 0 && index < value.items->size() && index == std::floor(index)))
        context.fail(suffix.span, "the index is " + formatReal(index) + describeArguments() +
                                      ", but those of " + context.quote(span) +
                                      " are the integers from 0 to " +
                                      std::to_string(value.items->size() - 1));
      value = Real((*value.items)[static_cast<size_t>(index)]);
      span = span.to(suffix.span);
    }
    return value;
  }

  Real evaluate(const ast::Block &block, const Expr &expr) {
    if (std::optional<Real> returned = execute(block.statements))
      return *returned;
    if (!block.result)
      context.fail(expr.span, "this block gives no value",
                   {"a block's value is its last expression, with no ';' after it"});
    return flow(*block.result);
  }

  /// Runs a statement that can only return, and gives what it returns.
  std::optional<Real> execute(const Expr &expr) {
    ++steps;
    llvm::SaveAndRestore depth = context.descend(expr.span);
    if (expr.as<ast::Exit>())
      return flow(expr);
    if (const auto *conditional = expr.as<ast::If>()) {
      size_t arm = chooseArm(*conditional);
      return arm < conditional->bodies.size() ? execute(*conditional->bodies[arm]) : std::nullopt;
    }
    const auto *block = expr.as<ast::Block>();
    if (!block)
      refuse(expr.span, "statements other than 'let' and 'return'");
    std::optional<Real> returned = execute(block->statements);
    return returned || !block->result ? returned : execute(*block->result);
  }

  std::optional<Real> execute(const std::vector<ast::Statement> &statements) {
    for (const ast::Statement &statement : statements) {
      if (const auto *let = statement.expr->as<ast::Let>())
        bind(let->binding, let->type ? evaluateAs(*let->value, *let->type) : evaluate(*let->value));
      else if (std::optional<Real> returned = execute(*statement.expr))
        return returned;
    }
    return std::nullopt;
  }

  Real evaluate(const ast::Exit &exit, const Expr &expr) {
    if (!exit.value)
      context.fail(expr.span, "this 'return' gives no value");
    Real result = expect(*exit.value, Kind::Number);
    result.isReturned = true;
    return result;
  }

  Real evaluate(const ast::Path &, const Expr &expr) {
    return once(expr, [&] { return constantCall(expr); });
  }

  Real evaluateAs(const Expr &expr, const ast::TypeExpr &declared) {
    if (declared.readsLocals)
      context.fail(declared.span, "a type in a 'lut fn' cannot depend on its variables");
    const Type &type = *elaborator.typeOf(declared);
    if (!type.isLeaf() || type.names)
      refuse(declared.span, "types other than numbers and 'bool'");
    if (type.kind == Kind::Bool)
      return expect(expr, Kind::Bool);
    return realNumber(realOfUnits(unitsFor(type, expr), type.fraction));
  }

  void bind(const ast::Binding &binding, Real value) {
    if (binding.type || (value.named && binding.takesApart()))
      refuse(binding.span, "a struct in a pattern");
    if (binding.members.empty()) {
      if (binding.slot != ast::noSlot)
        locals[binding.slot] = std::move(value);
      return;
    }
    if (value.kind != (binding.isArray ? Kind::Array : Kind::Tuple) ||
        value.items->size() != binding.members.size())
      context.fail(binding.span, "this pattern takes " + describeList(binding));
    steps += binding.members.size();
    for (auto [member, part] : llvm::zip_equal(binding.members, *value.items))
      bind(member, part);
  }

  Real evaluate(const ast::If &conditional, const Expr &expr) {
    if (conditional.bodies.size() == conditional.conditions.size())
      context.fail(expr.span, "an 'if' in a 'lut fn' needs an 'else'");
    return flow(*conditional.bodies[chooseArm(conditional)]);
  }

  size_t chooseArm(const ast::If &conditional) {
    size_t arm = 0;
    while (arm < conditional.conditions.size() && !truth(*conditional.conditions[arm]))
      ++arm;
    return arm;
  }

  Real evaluate(const ast::Call &call, const Expr &expr) {
    auto known = callees.find(&expr);
    Callee callee = known != callees.end() ? known->second : callees[&expr] = resolve(call, expr);
    if (callee.isConstant)
      return once(expr, [&] { return constantCall(expr); });
    if (callee.table)
      return lookUp(*callee.table, call);
    if (!callee.function)
      return realNumber(expect(*call.arguments[0], Kind::Array).items->size());
    if (call.arguments.size() == 1 && callee.function->arguments == 2)
      return reduce(*callee.function, *call.arguments[0]);
    double result = number(*call.arguments[0]);
    for (const Expr *argument : llvm::drop_begin(call.arguments))
      result = apply(*callee.function, result, number(*argument));
    return realNumber(call.arguments.size() == 1 ? apply(*callee.function, result, 0) : result);
  }

  double apply(const MathFunction &function, double x, double y) {
    MathMemo *memo = elaborator.options.mathMemo;
    return memo ? memo->evaluate(function, x, y) : function.evaluate(x, y);
  }

  /// None is set for `len`.
  struct Callee {
    const Table *table = nullptr;
    const MathFunction *function = nullptr;
    bool isConstant = false;
  };

  /// An argument that means the same in integer code as it does here.
  static bool isPlainConstant(const Expr *expr) {
    const auto *name = expr->as<ast::Name>();
    return name ? name->slot == ast::noSlot : expr->as<ast::Number>() != nullptr;
  }

  Real constantCall(const Expr &expr) {
    Value value = elaborator.evaluate(expr);
    if (value == elaborator.values.unit())
      context.fail(expr.span, context.quote(expr.span) + " gives no value");
    return fromConstant(kept.emplace_back(std::move(value)));
  }

  Callee resolve(const ast::Call &call, const Expr &expr) {
    Definition *definition = call.isMethod ? nullptr : elaborator.find(call.name);
    bool isIntegerCode =
        definition ? definition->item->kind == ast::Item::Kind::Function
                   : findBuiltIn(call.name) && !isRealFunction(call.name) && call.name != "len";
    if (isIntegerCode || call.typeArgument || call.owner) {
      if (!llvm::all_of(call.arguments, isPlainConstant) ||
          (call.typeArgument && call.typeArgument->readsLocals))
        refuse(call.nameSpan, "the function " + inQuotes(call.name) + ", except on constants");
      return {.isConstant = true};
    }
    if (definition && definition->item->kind == ast::Item::Kind::Table) {
      elaborator.requireArguments(call, expr.span, definition->item->parameters.size());
      return {&elaborator.tableOf(*definition, call.nameSpan)};
    }
    const MathFunction *function = findMathFunction(call.name);
    if (!function && call.name != "len") {
      std::vector<std::string_view> names;
      for (const MathFunction &candidate : mathFunctions())
        names.push_back(candidate.name);
      elaborator.failAtFunction(call, std::move(names));
    }
    if ((call.name != "min" && call.name != "max") || call.arguments.empty())
      elaborator.requireArguments(call, expr.span, function ? function->arguments : 1);
    return {nullptr, function};
  }

  Real reduce(const MathFunction &function, const Expr &argument) {
    Real array = expect(argument, Kind::Array);
    steps += array.items->size();
    double result = array.items->front().number;
    for (const Real &element : *array.items) {
      if (element.kind != Kind::Number)
        context.fail(argument.span, "expected an array of numbers");
      result = function.evaluate(result, element.number);
    }
    return realNumber(result);
  }

  Real lookUp(const Table &callee, const ast::Call &call) {
    BigInt index;
    for (auto [type, argument] : llvm::zip_equal(callee.parameters, call.arguments))
      index = index * type->range.size() + unitsFor(*type, *argument) - type->range.lo;
    lut::TableOp entries = callee.entries;
    return realNumber(realOfUnits(entries.entry(index.get_ui()), callee.result->fraction));
  }

  template <class Node>
  Real evaluate(const Node &, const Expr &expr) {
    refuse(expr.span, expr.as<ast::Cast>()           ? "'as'"
                      : expr.as<ast::Match>()        ? "'match'"
                      : expr.as<ast::Interval>()     ? "a range"
                      : expr.as<ast::Loop>()         ? "'for'"
                      : expr.as<ast::Construction>() ? "a struct, unless it is a 'const'"
                      : expr.as<ast::String>() ? "a string, unless it is a 'const'"
                                               : "this kind of array, unless it is a 'const'");
  }

  Elaborator &elaborator;
  Context &context;
  const ast::Item &item;
  const Table &table;
  uint64_t &steps;
  /// Those of the current entry, in units of their steps.
  std::vector<BigInt> arguments;
  std::vector<Real> locals;
  llvm::DenseMap<const Expr *, Real> fixed;
  llvm::DenseMap<const Expr *, Callee> callees;
  /// By address, so the values that no item holds are kept alive here.
  std::map<const Node *, Real> aggregates;
  std::vector<Value> kept;
};

} // namespace

std::vector<BigInt> tabulate(Elaborator &elaborator, const ast::Item &item, const Table &table,
                             uint64_t &steps) {
  return RealEvaluator(elaborator, item, table, steps).tabulate();
}

bool isRealFunction(std::string_view name) { return findMathFunction(name) != nullptr; }

} // namespace lutc::frontend
