// Evaluates the built-in functions of integer and fixed-point code.
#include "frontend/Builtins.h"

#include "frontend/Elaborator/Elaborator.h"
#include "frontend/Elaborator/RealFunction.h"
#include "runtime/io/data/Text.h"

namespace lutc::frontend {

using lut::Binary;

void Elaborator::checkBuiltIn(const ast::Call &call, Span span) {
  const BuiltinInfo *info = findBuiltIn(call.name);
  if (!info) {
    if (isRealFunction(call.name) && !find(call.name))
      context.fail(call.nameSpan, inQuotes(call.name) + " exists only inside a 'lut fn'",
                   {call.name == "floor" || call.name == "ceil" || call.name == "round"
                        ? "elsewhere 'x as u8' rounds down, and '(x + 0.5) as u8' to the nearest"
                        : "call it from one, like 'lut fn f(x: fix<4, 4>) -> fix<4, 4> { ... }'"});
    std::vector<std::string_view> names;
    for (const BuiltinInfo &builtin : builtins)
      names.push_back(builtin.name);
    failAtFunction(call, std::move(names));
  }
  if (info->takesType() && !call.typeArgument)
    context.fail(call.nameSpan, inQuotes(call.name) + " needs a type",
                 {"write it like " + inQuotes(info->example)});
  if (!info->takesType() && call.typeArgument && info->kind != Builtin::Sum)
    context.fail(call.typeArgument->span, inQuotes(call.name) + " takes no type argument");
  if (info->arguments)
    requireArguments(call, span, info->arguments);
}

Value Elaborator::builtIn(const ast::Call &call, Span span, Hint hint, const Value &receiver) {
  const BuiltinInfo *info = findBuiltIn(call.name);
  if (info->kind == Builtin::Load)
    return load(call, span, hint);
  if (info->kind == Builtin::Dbg) {
    const ast::Expr &argument = *call.arguments.front();
    Operand given{receiver ? receiver : evaluate(argument, hint), argument.span};
    requireValue(given);
    show(given, span);
    return given.value;
  }

  const Type *type = nullptr;
  bool isTyped =
      !call.typeArgument || context.attempt([&] { type = numberType(*call.typeArgument); });
  std::vector<Operand> arguments =
      evaluateAll(llvm::ArrayRef(call.arguments).drop_front(call.isMethod));
  if (!isTyped)
    throw Failure();
  if (receiver)
    arguments.insert(arguments.begin(), {receiver, call.arguments.front()->span});
  switch (info->kind) {
  case Builtin::Abs:
    return arithmetic.abs(requireScalar(arguments[0]));
  case Builtin::AbsDiff:
    return arithmetic.abs(apply(ast::Operator::Subtract, arguments[0], arguments[1]));
  case Builtin::Contains:
    return contains(arguments[0], arguments[1]);
  case Builtin::Copy:
    return arguments[0].value;
  case Builtin::Enumerate:
  case Builtin::Rev:
    return callLibrary(call.name, {requireArray(arguments[0])});
  case Builtin::Zip:
    return callLibrary(call.name, {requireArray(arguments[0]), requireArray(arguments[1])});
  case Builtin::All:
  case Builtin::Any:
    return onArray(call.name, arguments[0], true);
  case Builtin::Argmin:
  case Builtin::Sort:
    return onArray(call.name, arguments[0], false);
  case Builtin::Ilog2:
    return logarithm(arguments[0]);
  case Builtin::Isqrt:
    return squareRoot(arguments[0]);
  case Builtin::Pow:
    return power(arguments[0], arguments[1]);
  case Builtin::Argmax:
    return argmax(arguments[0]);
  case Builtin::Clamp: {
    Value raised = extreme(Binary::Max, {arguments[0], arguments[1]});
    return arithmetic.extreme(Binary::Min, raised, requireScalar(arguments[2]));
  }
  case Builtin::Div:
    requireScalar(arguments[0]);
    return arithmetic.quotient(arguments[0].value, requireDivisor(arguments[1]), *type);
  case Builtin::Dot:
    return dot(arguments[0], arguments[1]);
  case Builtin::Len:
    return values.constant(requireArray(arguments[0]).shape()->length);
  case Builtin::Max:
    return extreme(Binary::Max, arguments);
  case Builtin::Min:
    return extreme(Binary::Min, arguments);
  case Builtin::Popcount:
    return arithmetic.popcount(requireNotNegative(arguments[0], "the argument of 'popcount'"));
  case Builtin::Rotl:
  case Builtin::Rotr:
    return rotate(info->kind == Builtin::Rotl, call, *type, arguments);
  case Builtin::Saturate:
    return arithmetic.saturate(requireNumber(arguments[0]), *type);
  case Builtin::Sign:
    return arithmetic.sign(requireScalar(arguments[0]));
  case Builtin::Sum: {
    Value total = arithmetic.sum(scalarsOf(arguments[0]));
    return type ? fit(total, *type, ast::Expr{span}, "the sum's type") : total;
  }
  case Builtin::Dbg:
  case Builtin::Load:
    break;
  }
  llvm_unreachable("'dbg' and 'load' have been handled");
}

std::vector<Value> Elaborator::scalarsOf(const Operand &array) {
  const Type &shape = *requireArray(array).shape();
  if (!shape.member(0)->isNumber())
    context.fail(
        array.span,
        "expected an array of numbers, but " + context.quote(array.span) + " is " +
            describeShape(shape),
        {shape.member(0)->kind == Type::Kind::Bool ? "convert its elements with 'as u1'" : ""});
  std::vector<Value> elements = values.elements(array.value);
  for (Value &element : elements) {
    values.requireBinary(element);
    element = circuit.refine(element);
  }
  return elements;
}

Value Elaborator::extreme(Binary kind, const std::vector<Operand> &arguments) {
  std::vector<Value> candidates;
  if (arguments.size() == 1 && arguments[0].value.isArray())
    candidates = scalarsOf(arguments[0]);
  else if (arguments.size() < 2)
    context.fail(context.site, inQuotes(kind == Binary::Min ? "min" : "max") +
                                   " takes two or more numbers, or one array");
  else
    for (const Operand &argument : arguments)
      candidates.push_back(requireScalar(argument));
  return reduceBalanced(std::move(candidates), [&](const Value &a, const Value &b) {
    return arithmetic.extreme(kind, a, b);
  });
}

Value Elaborator::dot(const Operand &a, const Operand &b) {
  std::vector<Value> products = scalarsOf(a), factors = scalarsOf(b);
  if (products.size() != factors.size())
    context.fail(context.site, "'dot' takes arrays of one length, but these have " +
                                   std::to_string(products.size()) + " and " +
                                   countOf(factors.size(), "element"));
  for (auto [product, factor] : llvm::zip_equal(products, factors))
    product = arithmetic.multiply(product, factor);
  return arithmetic.sum(products);
}

Value Elaborator::contains(const Operand &array, const Operand &sought) {
  std::vector<Value> tests = values.elements(requireArray(array));
  for (Value &test : tests)
    test = compare(ast::Operator::Equal, {test, array.span}, sought);
  return callLibrary("any", {values.array(std::move(tests))});
}

Value Elaborator::argmax(const Operand &array) {
  struct Candidate {
    Value value, index;
  };
  std::vector<Candidate> candidates;
  for (Value &element : scalarsOf(array))
    candidates.push_back({std::move(element), values.constant(candidates.size())});
  Candidate best = reduceBalanced(candidates, [&](const Candidate &a, const Candidate &b) {
    Value isLater = logic.less(a.value, b.value);
    if (isLater.isConstant())
      return isLater.range().lo != 0 ? b : a;
    return Candidate{logic.select(isLater, b.value, a.value),
                     logic.select(isLater, b.index, a.index)};
  });
  return best.value.isConstant() ? best.index : values.withoutConstants(best.index);
}

Value Elaborator::rotate(bool isLeft, const ast::Call &call, const Type &type,
                         const std::vector<Operand> &arguments) {
  unsigned bits = type.range.bits();
  if (type.fraction > 0 || type.range != lut::unsignedRange(bits))
    context.fail(call.typeArgument->span, "a rotation's type must be a 'uN', not " + nameOf(type));
  Value word = fit(requireInteger(arguments[0], "a rotated value"), type, *call.arguments[0],
                   "the rotation's type");
  const Value &amount = requireInteger(arguments[1], "a rotation's amount");
  return arithmetic.rotateRight(word, isLeft ? arithmetic.negate(amount) : amount, bits);
}

} // namespace lutc::frontend
