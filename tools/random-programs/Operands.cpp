// Every random choice is a statement of its own or inside braces, because C++ leaves the order of
// a call's arguments open and a seed must give one program everywhere.
#include "tools/random-programs/Operands.h"

namespace lutc::generator {

Expression tamed(const Expression &expression) {
  const Domain &domain = expression.domain;
  if (domain.range().bits() <= 256 && domain.fractionBits <= 40)
    return expression;
  return cast(expression, Type::sized(true, 72, std::min(domain.fractionBits, 8U)));
}

Rational Operands::valueIn(const Domain &domain) {
  Range range = domain.range();
  BigInt steps;
  if (oneIn(4)) {
    steps = choose<BigInt>({range.lo, range.hi, range.lo + 1, range.hi - 1, -1, 0, 1, 2});
  } else {
    for (unsigned bits = 0; bits < range.bits() + 16; bits += 64)
      steps = (steps << 64) + engine();
    steps = range.lo + steps % range.size();
    // Uniform wide values almost never have small quotients or long runs of sign bits.
    if (oneIn(5))
      steps >>= between(0, range.bits());
  }
  return std::clamp(steps, range.lo, range.hi) * domain.step();
}

unsigned Operands::width() {
  if (oneIn(150))
    return 256;
  return oneIn(14) ? between(9, 70) : between(1, oneIn(2) ? 4 : 8);
}

Type Operands::integerType() {
  if (oneIn(5)) {
    int lo = oneIn(2) ? between(-12, 4) : between(-300, 300);
    return Type::interval(lo, lo + between(0, oneIn(2) ? 6 : 100));
  }
  bool isSigned = oneIn(2);
  return Type::sized(isSigned, width());
}

Type Operands::numberType() {
  if (!oneIn(4))
    return integerType();
  bool isSigned = oneIn(2);
  unsigned bits = width();
  return Type::sized(isSigned, bits, between(1, std::min(bits, 12U)));
}

Expression Operands::integerLiteral() {
  BigInt value = between(-9, 20);
  if (oneIn(3)) {
    value = powerOfTwo(between(1, oneIn(10) ? 66 : 8));
    value -= between(0, 1);
  }
  if (value > 0 && oneIn(6))
    return literal(value).written(oneIn(2) ? "0x" + value.get_str(-16) : "0b" + value.get_str(2));
  return literal(value);
}

Expression Operands::variable() { return oneIn(2) ? numbers.back() : choose(numbers); }

Expression Operands::number() {
  if (isNested || !oneIn(7))
    return variable();
  isNested = true;
  Expression inner = operation();
  isNested = false;
  return inner;
}

Expression Operands::numberOrLiteral() {
  if (!oneIn(3))
    return oneIn(2) ? number() : choose(numbers);
  if (!oneIn(5))
    return integerLiteral();
  Rational value = between(-40, 40);
  return literal(value / (1 << between(1, 3)));
}

Expression Operands::integer() {
  Expression value = number();
  return value.domain.isInteger() ? value : fitting(integerType());
}

Expression Operands::integerOrLiteral() {
  if (oneIn(3))
    return integerLiteral();
  Expression other = choose(numbers);
  return other.domain.isInteger() ? other : integer();
}

Expression Operands::fitting(const Type &type) {
  Expression value = number();
  if (value.domain.lo >= type.domain.lo && value.domain.hi <= type.domain.hi &&
      value.domain.fractionBits <= type.domain.fractionBits)
    return value;
  return oneIn(3) ? saturate(value, type) : cast(value, type);
}

Expression Operands::upTo(const BigInt &limit) {
  if (oneIn(6))
    return binary("&", integer(), literal(limit));
  if (oneIn(8))
    return binary("%", builtIn("abs", {integer()}), literal(BigInt(limit + 1)));
  return fitting(Type::interval(0, limit));
}

Expression Operands::divisor(Expression candidate) {
  bool isZero = candidate.domain.lo == 0 && candidate.domain.hi == 0;
  return isZero ? literal(3) : std::move(candidate);
}

Expression Operands::comparison() {
  std::string op = choose<std::string>({"==", "!=", "<", "<=", ">", ">="});
  Expression a = number();
  if (oneIn(3))
    return binary(op, a, literal(choose(a.values)));
  if (oneIn(10))
    return binary(op, a, literal(Rational(between(-30, 50)) / 10));
  return binary(op, a, numberOrLiteral());
}

Expression Operands::condition() {
  Expression first = !bools.empty() && oneIn(3) ? choose(bools) : comparison();
  if (oneIn(8))
    return unary('!', first);
  if (!oneIn(4))
    return first;
  std::string op = choose<std::string>({"&&", "||", "&", "|", "^", "==", "!="});
  return binary(op, first, !bools.empty() && oneIn(2) ? choose(bools) : comparison());
}

Expression Operands::integerOperation() {
  Expression a = integer();
  switch (between(0, 9)) {
  case 0:
    return binary("%", a, divisor(integerOrLiteral()));
  case 1:
    return binary("<<", a, oneIn(2) ? literal(between(0, 9)) : upTo(between(1, 9)));
  case 2:
  case 3:
    return binary(">>", a, oneIn(3) ? upTo(between(1, 20)) : literal(between(0, 6)));
  case 4:
    return oneIn(2) ? unary('~', a)
                    : builtIn("popcount", {a.domain.lo < 0 ? builtIn("abs", {a}) : a});
  case 5: {
    unsigned bits = width();
    Expression x = fitting(Type::sized(false, bits));
    bool left = oneIn(2);
    return rotate(left, bits, x, oneIn(2) ? literal(between(0, 12)) : a);
  }
  default: {
    std::string op = choose<std::string>({"&", "|", "^"});
    return binary(op, a, integerOrLiteral());
  }
  }
}

Expression Operands::operation() {
  if (oneIn(3))
    return tamed(integerOperation());
  if (oneIn(15))
    return cast(condition(), Type::sized(false, between(1, 3)));
  Expression a = number(), b = numberOrLiteral();
  switch (between(0, 13)) {
  case 0:
    return tamed(oneIn(3) ? binary("/", b, a) : binary("/", a, divisor(b)));
  case 1: {
    Type type = numberType();
    if (type.domain.lo > 0 || type.domain.hi < 0)
      type = Type::sized(true, 6, 2);
    return divide(a, divisor(b), type);
  }
  case 2:
  case 3:
    return cast(a, numberType());
  case 4:
    return saturate(a, numberType());
  case 5:
    return tamed(oneIn(3) ? unary('-', a) : builtIn(oneIn(3) ? "sign" : "abs", {a}));
  case 6:
    return tamed(builtIn(oneIn(2) ? "min" : "max", {a, b}));
  case 7: {
    Expression c = numberOrLiteral();
    return tamed(builtIn(choose<std::string>({"clamp", "clamp", "min", "max"}), {a, b, c}));
  }
  default:
    if (oneIn(4))
      std::swap(a, b);
    return tamed(binary(choose<std::string>({"+", "-", "*"}), a, b));
  }
}

} // namespace lutc::generator
