#include "tools/random-programs/Expression.h"

#include <cassert>
#include <functional>
#include <map>

namespace lutc::generator {
namespace {

using Function = std::function<Rational(const Rational &, const Rational &)>;

const Domain boolDomain{.lo = 0, .hi = 1, .isBool = true};

BigInt floorOf(const Rational &value) { return floorDiv(value.get_num(), value.get_den()); }

Rational roundDown(const Rational &value, const Rational &step) {
  return floorOf(value / step) * step;
}

Rational saturateTo(const Rational &value, const Domain &domain) {
  return std::clamp(roundDown(value + domain.step() / 2, domain.step()), domain.lo, domain.hi);
}

Rational quotient(const Rational &a, const Rational &b, const Rational &step) {
  if (b == 0)
    return 0;
  Rational exact = a / b;
  return sgn(exact) * roundDown(abs(exact), step);
}

Rational twoToThe(const Rational &exponent) { return powerOfTwo(exponent.get_num().get_ui()); }

Domain unite(const Domain &a, const Domain &b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi), std::max(a.fractionBits, b.fractionBits),
          a.isBool};
}

/// Where a function that is monotonic on each side of zero has its extremes.
std::vector<Rational> turningPoints(const Domain &domain) {
  std::vector<Rational> points{domain.lo, domain.hi};
  for (int steps : {-1, 0, 1})
    points.push_back(std::clamp<Rational>(steps * domain.step(), domain.lo, domain.hi));
  return points;
}

Expression apply(const Expression &a, const Expression &b, const Domain &domain,
                 const Function &f) {
  Expression result{.domain = domain};
  for (size_t row = 0; row < std::max(a.values.size(), b.values.size()); ++row) {
    const Rational &value = result.values.emplace_back(f(a.at(row), b.at(row)));
    assert(domain.lo <= value && value <= domain.hi && "the model's own range holds");
  }
  return result;
}

/// With the least interval for independent operands.
Expression applyExactly(const Expression &a, const Expression &b, unsigned fractionBits,
                        const Function &f) {
  std::vector<Rational> extremes;
  for (const Rational &x : turningPoints(a.domain))
    for (const Rational &y : turningPoints(b.domain))
      extremes.push_back(f(x, y));
  return apply(a, b, {std::ranges::min(extremes), std::ranges::max(extremes), fractionBits}, f);
}

Expression applyExactly(const Expression &a, unsigned fractionBits,
                        const std::function<Rational(const Rational &)> &f) {
  return applyExactly(a, literal(0), fractionBits, [&](auto &x, auto &) { return f(x); });
}

Expression remainder(const Expression &a, const Expression &b) {
  Domain domain = unite(a.domain, {0, 0});
  if (b.domain.lo > 0 || b.domain.hi < 0) {
    Rational largest = std::max<Rational>(-b.domain.lo, b.domain.hi) - 1;
    domain = {std::max<Rational>(domain.lo, -largest), std::min(domain.hi, largest)};
  }
  return apply(a, b, domain, [](auto &x, auto &y) { return Rational(x - quotient(x, y, 1) * y); });
}

Expression bitwise(char op, const Expression &a, const Expression &b) {
  Domain domain = unite(a.domain, b.domain);
  if (!domain.isBool)
    domain = Type::sized(domain.lo < 0, domain.range().bits()).domain;
  for (const Domain &operand : {a.domain, b.domain}) {
    if (op == '&' && operand.lo >= 0 && !domain.isBool)
      domain = {0, std::min(domain.hi, operand.hi)};
  }
  return apply(a, b, domain, [&](const Rational &x, const Rational &y) {
    const BigInt &left = x.get_num(), &right = y.get_num();
    return op == '&'   ? BigInt(left & right)
           : op == '|' ? BigInt(left | right)
                       : BigInt(left ^ right);
  });
}

Expression compare(const std::string &op, const Expression &a, const Expression &b) {
  return apply(a, b, boolDomain, [&](const Rational &x, const Rational &y) {
    if (x == y)
      return int(op == "==" || op == "<=" || op == ">=");
    return int(op == "!=" || op[0] == (x < y ? '<' : '>'));
  });
}

Expression arithmetic(const std::string &op, const Expression &a, const Expression &b) {
  Domain finer = unite(a.domain, b.domain);
  unsigned fractionBits =
      op == "*" ? a.domain.fractionBits + b.domain.fractionBits : finer.fractionBits;
  Expression result = applyExactly(a, b, fractionBits, [&](auto &x, auto &y) -> Rational {
    switch (op[0]) {
    case '+':
      return x + y;
    case '-':
      return x - y;
    case '*':
      return x * y;
    case '/':
      return quotient(x, y, finer.step());
    case '<':
      return x * twoToThe(y);
    default:
      return floorOf(x / twoToThe(y));
    }
  });
  bool isVariable = std::ranges::all_of(a.text, [](char c) { return std::isalnum(c); });
  if (op == "*" && isVariable && !a.text.empty() && a.text == b.text)
    result.domain.lo = std::max<Rational>(result.domain.lo, 0);
  return result;
}

Expression extreme(bool largest, const Expression &a, const Expression &b) {
  return applyExactly(a, b, unite(a.domain, b.domain).fractionBits,
                      [&](auto &x, auto &y) { return (x < y) == largest ? y : x; });
}

Expression argmax(const Expressions &elements) {
  Expression best = elements[0], place = literal(0);
  for (size_t i = 1; i < elements.size(); ++i) {
    place = pick(compare(">", elements[i], best), {place, literal(i)});
    best = extreme(true, best, elements[i]);
  }
  return place;
}

Expression evaluateBuiltIn(const std::string &name, const Expressions &arguments) {
  const Expression &a = arguments[0];
  if (name == "abs")
    return applyExactly(a, a.domain.fractionBits, [](auto &x) { return Rational(abs(x)); });
  if (name == "sign")
    return applyExactly(a, 0, [](auto &x) { return sgn(x); });
  if (name == "popcount")
    return apply(a, a, {0, bitLength(a.domain.hi.get_num())},
                 [](auto &x, auto &) { return std::ranges::count(x.get_str(2), '1'); });
  if (name == "clamp")
    return extreme(false, extreme(true, a, arguments[1]), arguments[2]);
  if (name == "argmax")
    return argmax(arguments);
  Expression total = a;
  for (size_t i = 1; i < arguments.size(); ++i)
    total = name == "sum" ? arithmetic("+", total, arguments[i])
                          : extreme(name == "max", total, arguments[i]);
  return total;
}

std::string bracketedBelow(Precedence least, const Expression &a) {
  return a.precedence < least ? "(" + a.text + ")" : a.text;
}

} // namespace

Type Type::boolean() { return {"bool", boolDomain}; }

Type Type::interval(const BigInt &lo, const BigInt &hi) {
  return {"int<" + lo.get_str() + ", " + hi.get_str() + ">", {lo, hi}};
}

Type Type::sized(bool isSigned, unsigned bits, unsigned fractionBits) {
  Type type{.domain = {.fractionBits = fractionBits}};
  BigInt lo = isSigned ? BigInt(-powerOfTwo(bits - 1)) : BigInt(0);
  type.domain.lo = lo * type.domain.step();
  type.domain.hi = BigInt(lo + powerOfTwo(bits) - 1) * type.domain.step();
  if (fractionBits == 0)
    type.text = (isSigned ? "i" : "u") + std::to_string(bits);
  else
    type.text = (isSigned ? "fix<" : "ufix<") + std::to_string(bits - fractionBits) + ", " +
                std::to_string(fractionBits) + ">";
  return type;
}

Type Type::around(const Domain &domain) {
  Range range = domain.range();
  if (domain.isBool)
    return boolean();
  if (domain.isInteger())
    return interval(range.lo, range.hi);
  return sized(range.lo < 0, std::max(range.bits(), domain.fractionBits), domain.fractionBits);
}

std::string join(const std::vector<std::string> &parts, const std::string &separator) {
  std::string text;
  for (const std::string &part : parts)
    text += (&part == parts.data() ? "" : separator) + part;
  return text;
}

std::string listOf(const Expressions &expressions) {
  std::vector<std::string> texts;
  for (const Expression &expression : expressions)
    texts.push_back(expression.text);
  return join(texts);
}

Expression literal(const Rational &value) {
  Rational size = abs(value);
  std::string text = floorOf(size).get_str();
  if (size.get_den() != 1)
    text += '.';
  for (Rational rest = size - floorOf(size); rest != 0; rest -= floorOf(rest)) {
    rest *= 10;
    text += floorOf(rest).get_str();
  }
  Domain domain{value, value, bitLength(value.get_den() - 1)};
  if (value < 0)
    return {"-" + text, domain, {value}, Precedence::Unary};
  return {text, domain, {value}};
}

Expression unary(char op, const Expression &a) {
  int offset = op == '-' ? 0 : op == '~' ? -1 : 1;
  Expression result = arithmetic("-", literal(offset), a);
  if (op == '!')
    result.domain = boolDomain;
  return result.written(op + bracketedBelow(Precedence::Unary, a), Precedence::Unary);
}

Expression binary(const std::string &op, const Expression &a, const Expression &b) {
  using enum Precedence;
  static const std::map<std::string, Precedence> levels{
      {"||", Or},    {"&&", And}, {"|", BitOr}, {"^", BitXor},  {"&", BitAnd},  {"<<", Shift},
      {">>", Shift}, {"+", Sum},  {"-", Sum},   {"*", Product}, {"/", Product}, {"%", Product}};
  Precedence level = levels.contains(op) ? levels.at(op) : Compare;
  Expression result = level == Compare  ? compare(op, a, b)
                      : level <= BitAnd ? bitwise(op[0], a, b)
                      : op == "%"       ? remainder(a, b)
                                        : arithmetic(op, a, b);

  auto tighter = Precedence(int(level) + 1);
  // As in Rust, a `<` after a cast would open the type's arguments.
  bool mayEndInType = op[0] == '<' && a.text.find(" as ") != std::string::npos;
  std::string left = bracketedBelow(mayEndInType ? Atom : level == Compare ? tighter : level, a);
  return result.written(left + " " + op + " " + bracketedBelow(tighter, b), level);
}

Expression cast(const Expression &a, const Type &type) {
  const Domain &to = type.domain;
  Expression result =
      applyExactly(a, to.fractionBits, [&](auto &x) { return roundDown(x, to.step()); });
  if (result.domain.lo < to.lo || result.domain.hi > to.hi) {
    Rational period = to.hi - to.lo + to.step();
    result = apply(result, result, to,
                   [&](auto &x, auto &) { return Rational(x - roundDown(x - to.lo, period)); });
  }
  return result.written(bracketedBelow(Precedence::Cast, a) + " as " + type.text, Precedence::Cast);
}

Expression saturate(const Expression &a, const Type &type) {
  return applyExactly(a, type.domain.fractionBits,
                      [&](auto &x) { return saturateTo(x, type.domain); })
      .written("saturate<" + type.text + ">(" + a.text + ")");
}

Expression divide(const Expression &a, const Expression &b, const Type &type) {
  // With a zero divisor the result is 0, so the type must hold that.
  assert(type.domain.lo <= 0 && type.domain.hi >= 0);
  return applyExactly(a, b, type.domain.fractionBits,
                      [&](auto &x, auto &y) { return y == 0 ? y : saturateTo(x / y, type.domain); })
      .written("div<" + type.text + ">(" + listOf({a, b}) + ")");
}

Expression rotate(bool left, unsigned bits, const Expression &a, const Expression &amount) {
  Type type = Type::sized(false, bits);
  auto turn = [&](const Rational &x, const Rational &k) {
    unsigned places = floorMod(left ? k.get_num() : BigInt(-k.get_num()), bits).get_ui();
    BigInt moved = x.get_num() << places;
    return BigInt(moved % powerOfTwo(bits) + (moved >> bits));
  };
  return apply(a, amount, type.domain, turn)
      .written((left ? "rotl<" : "rotr<") + type.text + ">(" + listOf({a, amount}) + ")");
}

Expression builtIn(const std::string &name, const Expressions &arguments) {
  bool takesArray = name == "sum" || name == "argmax";
  std::string list = listOf(arguments);
  return evaluateBuiltIn(name, arguments)
      .written(name + (takesArray ? "([" + list + "])" : "(" + list + ")"));
}

Expression dot(const Expressions &a, const Expressions &b) {
  Expression total = literal(0);
  for (size_t i = 0; i < a.size(); ++i)
    total = arithmetic("+", total, arithmetic("*", a[i].written(""), b[i]));
  return total;
}

Expression pick(const Expression &index, const Expressions &choices) {
  Expression result{.domain = choices[0].domain};
  size_t rows = index.values.size();
  for (const Expression &choice : choices) {
    result.domain = unite(result.domain, choice.domain);
    rows = std::max(rows, choice.values.size());
  }
  for (size_t row = 0; row < rows; ++row)
    result.values.push_back(choices.at(index.at(row).get_num().get_ui()).at(row));
  return result;
}

Expression ifElse(const Expression &condition, const Expression &ifTrue,
                  const Expression &ifFalse) {
  return pick(condition, {ifFalse, ifTrue})
      .written("if " + bracketedBelow(Precedence::Or, condition) + " { " + ifTrue.text +
                   " } else { " + ifFalse.text + " }",
               Precedence::Block);
}

Expression narrowed(const Expression &variable, const Rational &lo, const Rational &hi) {
  Expression result = variable;
  result.domain.lo = std::max(lo, variable.domain.lo);
  result.domain.hi = std::min(hi, variable.domain.hi);
  assert(result.domain.lo <= result.domain.hi);
  for (Rational &value : result.values)
    value = std::clamp(value, result.domain.lo, result.domain.hi);
  return result;
}

} // namespace lutc::generator
