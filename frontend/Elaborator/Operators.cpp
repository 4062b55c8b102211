// Unary and binary operators, and `as`.
#include "frontend/Elaborator/Elaborator.h"

namespace lutc::frontend {

using ast::Operator;
using lut::Binary;

/// Advice on how to multiply `other` by `decimal`, or divide it, with nothing but integers.
static std::string describeExactScaling(const std::string &other, const mpq_class &decimal,
                                        bool divides) {
  // A power of ten keeps the digits as they were written.
  BigInt denominator = 1;
  while (denominator % decimal.get_den() != 0)
    denominator *= 10;
  BigInt numerator(abs(decimal) * denominator);
  if (divides)
    std::swap(numerator, denominator);
  numerator *= sgn(decimal);
  std::string product = numerator == 1 ? other : other + " * " + numerator.get_str();
  if (denominator == 1)
    return "write '" + product + "', which is exact";
  return "write '" + product + " / " + denominator.get_str() +
         "', which is exact until '/' rounds toward zero, or 'div<T>(" + product + ", " +
         denominator.get_str() + ")' for the nearest value of a type T";
}

Value Elaborator::evaluate(const ast::Unary &unary, const ast::Expr &expr, Hint hint) {
  // A negated literal is rounded after its sign is known, since ties go upward.
  const ast::Expr *inner = &expr;
  int sign = 1;
  for (const ast::Unary *next = &unary; next && next->op == '-'; next = inner->as<ast::Unary>()) {
    inner = next->operand;
    sign = -sign;
  }
  if (const auto *number = inner->as<ast::Number>())
    return literal(sign * number->value, number->isDecimal, hint);

  Operand a = operand(*unary.operand);
  if (unary.op == '!') {
    if (a.value.isNumber())
      context.fail(
          expr.span, "'!' takes a bool, but " + context.quote(a.span) + " is a number",
          {Note("write '~' to flip its bits, or '== 0' to test for zero")
               .withFix("Flip its bits with '~'", expr.span, "(~" + context.textOf(a.span) + ")")
               .withFix("Test it for zero", expr.span, "(" + context.textOf(a.span) + " == 0)")});
    return logic.negate(requireBool(a));
  }
  if (unary.op == '~') {
    if (a.value.isBool())
      context.fail(expr.span, "'~' takes an integer, but " + context.quote(a.span) + " is a bool",
                   {Note("write '!' to negate a bool")
                        .withFix("Write '!'", expr.span, "!" + context.textOf(a.span))});
    return arithmetic.linear(Term{requireInteger(a, "the operand of '~'"), -1}, -1, 0);
  }
  if (requireNumber(a).isDecimal())
    return values.literal(-a.value.decimal().value, true, expr.span);
  return arithmetic.negate(a.value);
}

Value Elaborator::evaluate(const ast::Cast &cast, const ast::Expr &expr, Hint) {
  Operand a{tryEvaluate(*cast.operand), cast.operand->span};
  const Type &target = *typeOf(*cast.type);
  if (!a.value)
    throw Failure();
  if (target.isEnum() && a.value.shape() == &target)
    return a.value;
  if (target.isEnum())
    context.fail(expr.span, "nothing can be converted to the enum " + nameOf(target) + " with 'as'",
                 {"choose the variant with 'match', or index an array of variants"});
  if (&target == values.types.boolean()) {
    if (a.value.isNumber())
      context.fail(
          expr.span, "a number cannot be converted to bool with 'as'",
          {Note("compare it instead: '" + context.sources.excerpt(a.span) + " != 0'")
               .withFix("Compare it with 0", expr.span, "(" + context.textOf(a.span) + " != 0)")});
    return requireBool(a);
  }
  const Type &type = *numberType(*cast.type);
  return arithmetic.convert(a.value.isScalar() ? a.value : requireNumber(a), type);
}

Value Elaborator::evaluate(const ast::Chain &chain, const ast::Expr &, Hint) {
  if (isLogical(chain.links.front().op))
    return evaluateLogical(chain);
  Operand left{tryEvaluate(*chain.first), chain.first->span};
  for (const ast::Chain::Link &link : chain.links) {
    Operand right{tryEvaluate(*link.operand), link.operand->span};
    context.site = left.span.to(right.span);
    left = {left.value && right.value ? apply(link.op, left, right) : nullptr, context.site};
  }
  if (!left.value)
    throw Failure();
  return left.value;
}

Value Elaborator::shortCircuit(const Value &left, bool isAnd, const ast::Expr &right,
                               const ast::Assigned &assigned) {
  auto condition = [&](size_t) { return left; };
  auto body = [&](size_t arm, Hint) -> Operand {
    Operand result{(arm == 0) == isAnd ? flow(right) : values.boolean(!isAnd), right.span};
    return {result.value == values.never() ? result.value : requireBool(result), right.span};
  };
  auto merge = [&](const Value &, const Value &ifTrue, const Value &ifFalse) {
    return logic.join(left, isAnd ? ifTrue : ifFalse, isAnd);
  };
  Value result = choose({1, assigned, condition, body, merge}, {});
  if (result == values.never())
    throw Left();
  return result;
}

Value Elaborator::evaluateLogical(const ast::Chain &chain) {
  Value left;
  context.attempt([&] { left = requireBool(operand(*chain.first)); });
  for (const ast::Chain::Link &link : chain.links) {
    Value before = std::exchange(left, nullptr);
    context.attempt([&] {
      left = shortCircuit(before, link.op == Operator::And, *link.operand, chain.assigned);
    });
  }
  if (!left)
    throw Failure();
  return left;
}

Value Elaborator::apply(Operator op, const Operand &a, const Operand &b) {
  auto refuseDecimal = [&](const Operand &factor, const Operand &other) {
    if (factor.value.isDecimal() && other.value.isScalar() && other.value.isNumber())
      values.requireBinary(factor.value, describeExactScaling(context.sources.excerpt(other.span),
                                                              factor.value.decimal().value,
                                                              op == Operator::Divide));
  };
  Value result;
  switch (op) {
  case Operator::Add:
  case Operator::Subtract:
    requireScalar(a);
    result = arithmetic.add(a.value, requireScalar(b), op == Operator::Add ? 1 : -1);
    break;
  case Operator::Multiply:
    refuseDecimal(a, b);
    refuseDecimal(b, a);
    requireScalar(a);
    result = arithmetic.multiply(a.value, requireScalar(b));
    break;
  case Operator::Divide:
    refuseDecimal(b, a);
    result = divide(a, b);
    break;
  case Operator::Remainder:
    requireInteger(a, "an operand of '%'");
    requireInteger(b, "an operand of '%'");
    return arithmetic.onUnits(Binary::Rem, a.value, requireDivisor(b));
  case Operator::ShiftLeft:
  case Operator::ShiftRight:
    result = shift(op == Operator::ShiftLeft, a, b);
    break;
  case Operator::BitAnd:
  case Operator::BitOr:
  case Operator::BitXor:
    result = bitwise(op, a, b);
    break;
  default:
    return compare(op, a, b);
  }
  return requireWidth(std::move(result), context.site);
}

/// The first struct or enum in a type that derives no order, if it has any.
const Type *Elaborator::findUnordered(const Type &type) {
  const Type *found = type.names && !find(type.names->type)->item->isOrdered ? &type : nullptr;
  for (const Type *member : type.members)
    found = found ? found : findUnordered(*member);
  return found;
}

Value Elaborator::compare(Operator op, const Operand &a, const Operand &b) {
  const Type &shape = *requireValue(a).shape(), &other = *requireValue(b).shape();
  bool isEquality = op == Operator::Equal || op == Operator::NotEqual;
  if (&shape != &other && (isEquality || !shape.isLeaf() || !other.isLeaf()))
    context.fail(
        context.site, "cannot compare " + describeShape(shape) + " with " + describeShape(other),
        {!shape.isLeaf() || !other.isLeaf() ? "both sides must have one shape"
         : shape.names || other.names       ? "a variant is not a number: 'as' gives its position"
                                            : "a bool is not a number: convert it with 'as u1'"});
  if (isEquality) {
    Value isEqual = logic.equal(a.value, b.value);
    return op == Operator::Equal ? isEqual : logic.negate(isEqual);
  }
  if (shape.isLeaf() && (&shape != &other || !shape.isEnum())) {
    requireNumber(a);
    requireNumber(b);
  } else if (const Type *named = findUnordered(shape)) {
    const ast::Item &item = *find(named->names->type)->item;
    const std::string derive = "#[derive(PartialOrd)]";
    context.fail(
        context.site, describeShape(*named) + " has no order",
        {Note("write " + inQuotes(derive) + " before it, for the order in which its " +
                  (named->isEnum() ? "variants" : "fields") + " are listed",
              item.nameSpan)
             .withFix("Derive an order", {item.span.begin, item.span.begin}, derive + "\n")});
  }
  bool swaps = op == Operator::Greater || op == Operator::LessEqual;
  const Value &first = (swaps ? b : a).value, &second = (swaps ? a : b).value;
  Value isLess = shape.isLeaf() ? logic.less(first, second) : logic.precedes(first, second);
  return op == Operator::Less || op == Operator::Greater ? isLess : logic.negate(isLess);
}

Value Elaborator::divide(const Operand &a, const Operand &b) {
  const Scalar &dividend = requireScalar(a).scalar(), &divisor = requireDivisor(b).scalar();
  if (dividend.fraction + divisor.fraction == 0 && (dividend.looksDecimal || divisor.looksDecimal))
    context.fail(context.site,
                 context.quote((divisor.looksDecimal ? b : a).span) +
                     " is an integer, so this division would drop the fraction",
                 {"write 'div<T>(" + context.sources.excerpt(a.span) + ", " +
                  context.sources.excerpt(b.span) +
                  ")' with a fixed-point type T to keep it, or leave out the '.0' to truncate"});
  return arithmetic.divide(a.value, b.value);
}

Value Elaborator::shift(bool isLeft, const Operand &a, const Operand &b) {
  requireInteger(a, "a shifted value");
  Value amount = requireNotNegative(b, "a shift's amount");
  if (!isLeft)
    return arithmetic.onUnits(Binary::Shr, a.value, amount);
  if (amount.range().hi > context.limits.valueBits && a.value.range() != Range{0, 0}) {
    std::string message = pastLimit(context.quote(context.site), context.limits.valueBits, "bits");
    Notes notes{describeReach("the amount", amount, amount.range().hi)};
    return rangeFault(a.value.isConstant() ? amount : a.value, 0, context.site, message, notes);
  }
  return arithmetic.shiftLeft(a.value, amount);
}

Value Elaborator::bitwise(Operator op, const Operand &a, const Operand &b) {
  if (a.value.isBool() && b.value.isBool()) {
    if (op != Operator::BitXor)
      return logic.join(a.value, b.value, op == Operator::BitAnd);
  } else {
    requireInteger(a, "an operand of a bitwise operator");
    requireInteger(b, "an operand of a bitwise operator");
  }
  Binary kind = op == Operator::BitAnd  ? Binary::And
                : op == Operator::BitOr ? Binary::Or
                                        : Binary::Xor;
  return arithmetic.onUnits(kind, a.value, b.value);
}

} // namespace lutc::frontend
