// Statements from all over the language.
#include "tools/random-programs/Writer.h"

#include <cmath>
#include <functional>
#include <utility>

namespace lutc {
namespace {

using namespace generator;

/// A condition on a variable, and that variable as each branch sees it.
struct Test {
  Expression condition, ifTrue, ifFalse;
};

/// Only operations that the C++ library must round correctly, so doubles give the same table.
struct RealFunction {
  const char *body;
  double (*evaluate)(double x, double y);
};

constexpr RealFunction realFunctions[] = {
    {"x / (abs(y) + 1)", [](double x, double y) { return x / (std::abs(y) + 1); }},
    {"sqrt(abs(x * y))", [](double x, double y) { return std::sqrt(std::abs(x * y)); }},
    {"floor(x / 3) - ceil(y)", [](double x, double y) { return std::floor(x / 3) - std::ceil(y); }},
    {"if x < y { x / 7 } else { max(y, 0.3) }",
     [](double x, double y) { return x < y ? x / 7 : std::max(y, 0.3); }},
    {"let d = x - y; min(d * d, 10) / 4",
     [](double x, double y) { return std::min((x - y) * (x - y), 10.0) / 4; }},
};

class ProgramWriter : Writer {
public:
  using Writer::Writer;

  /// With `bodySeed`, all that follows the first parameters comes from that.
  RandomProgram write(int length, bool hasShapes, std::optional<uint64_t> bodySeed = std::nullopt) {
    addNumberParameter();
    for (int count = between(0, 2) + (length - 1) / 2; count > 0; --count)
      addParameter();
    if (bodySeed)
      reseed(*bodySeed);
    size_t firstComputed = numbers.size();
    for (int count = length * between(2, 6); count > 0; --count)
      statement();
    for (int count = hasShapes ? 1 + length / 4 : 0; count > 0; --count)
      writeShape(*this);

    // What nothing else uses would not be tested at all.
    Expressions results{numbers.back()};
    for (size_t i = firstComputed; i + 1 < numbers.size(); ++i)
      if (draft.body.find(numbers[i].text) == draft.body.rfind(numbers[i].text) || oneIn(8))
        results.push_back(numbers[i]);
    if (!bools.empty())
      results.push_back(bools.back());
    return draft.finish(results);
  }

private:
  void declare(const std::string &name, const std::string &type, const Expressions &leaves) {
    bool isPublic = !draft.parameters.empty() && oneIn(5);
    draft.addParameter(name + (isPublic ? ": public " : ": ") + type, leaves);
  }

  void addNumberParameter() {
    Type type = numberType();
    numbers.push_back(input(freshName("p"), type));
    declare(numbers.back().text, type.text, {numbers.back()});
  }

  void addParameter() {
    if (!oneIn(3))
      return addNumberParameter();
    std::string name = freshName("p");
    Type type = numberType();
    if (oneIn(2)) {
      Array &array = arrays.emplace_back(Array{name});
      // The front end reads a long array as a whole, and a short one entry by entry.
      int length = oneIn(4) ? between(32, 70) : between(1, 5);
      for (int i = 0; i < length; ++i)
        array.elements.push_back(input(name + "[" + std::to_string(i) + "]", type));
      declare(name, "[" + type.text + "; " + std::to_string(array.elements.size()) + "]",
              array.elements);
      keep(choose(array.elements));
      if (length > 5) {
        keep(read(array));
        arrays.pop_back();
      }
    } else if (oneIn(2)) {
      bools.push_back(input(name, Type::boolean()));
      declare(name, "bool", {bools.back()});
    } else {
      Expressions members{input(name + ".0", Type::boolean()), input(name + ".1", type)};
      declare(name, "(bool, " + type.text + ")", members);
      bools.push_back(members[0]);
      keep(members[1]);
    }
  }

  void statement() {
    using Self = ProgramWriter;
    if (oneIn(2))
      return keep(operation());
    auto write = choose<void (Self::*)()>(
        {&Self::typedLet, &Self::roundedConstant, &Self::boolLet, &Self::ifExpression,
         &Self::ifExpression, &Self::ifStatement, &Self::swapTuple, &Self::match, &Self::loop,
         &Self::helperFunction, &Self::realFunction, &Self::constantTable, &Self::constantTable,
         &Self::readArray, &Self::writeArray, &Self::reduceArray, &Self::compareAggregates});
    (this->*write)();
  }

  void typedLet() {
    Type type = numberType();
    Expression value = fitting(type);
    std::string name = freshName("v");
    line("let " + name + ": " + type.text + " = " + value.text + ";");
    value.domain.fractionBits = type.domain.fractionBits;
    keep(value.written(name));
  }

  void roundedConstant() {
    Expression decimal = literal(Rational(between(-300, 300)) / 100);
    Type type = Type::sized(true, 8, between(1, 5));
    std::string name = freshName("K");
    draft.items += "const " + name + ": " + type.text + " = " + decimal.text + ";\n";
    Expression a = number();
    keep(binary(oneIn(2) ? "*" : "+", a, saturate(decimal, type).written(name)));
  }

  void boolLet() { bools.push_back(let(condition())); }

  Test test(const Expression &x) {
    const Domain &all = x.domain;
    if (all.lo == all.hi || oneIn(4))
      return {condition(), x, x};
    Rational cut = std::max<Rational>(choose(x.values), all.lo + all.step());
    Expression above = narrowed(x, cut, all.hi), below = narrowed(x, all.lo, cut - all.step());
    Expression first = literal(cut), last = literal(below.domain.hi);
    switch (between(0, 6)) {
    case 0:
      return {binary("<", x, first), below, above};
    case 1:
      return {binary("<=", x, last), below, above};
    case 2:
      return {binary(">", x, last), above, below};
    case 3:
      return {binary("<=", first, x), above, below};
    case 4:
      return {binary("==", x, first), narrowed(x, cut, cut), x};
    default:
      Rational top = valueIn(above.domain);
      return {binary("&&", binary(">=", x, first), binary("<=", x, literal(top))),
              narrowed(x, cut, top), x};
    }
  }

  /// Runs `write` with `variable` in place of the one of its name, as the likeliest operand.
  Expression inBranch(const Expression &variable, const std::function<Expression()> &write) {
    Expressions outer = numbers;
    std::erase_if(numbers, [&](const Expression &other) { return other.text == variable.text; });
    numbers.push_back(variable);
    Expression result = write();
    numbers = outer;
    return result;
  }

  Expression conditional(const Expression &x, int depth) {
    Test branches = test(x);
    auto arm = [&](const Expression &seen) {
      return inBranch(seen, [&] {
        if (depth > 0 && oneIn(4))
          return conditional(seen, depth - 1);
        return oneIn(3) ? numberOrLiteral() : operation();
      });
    };
    Expression ifTrue = arm(branches.ifTrue), ifFalse = arm(branches.ifFalse);
    return tamed(ifElse(branches.condition, ifTrue, ifFalse));
  }

  void ifExpression() { keep(conditional(choose(numbers), 1)); }

  /// The variable's value after an assignment, with that assignment as its text.
  Expression assignment(const Expression &variable) {
    if (oneIn(3)) {
      Expression value = operation();
      return value.written(variable.text + " = " + value.text + ";");
    }
    bool onIntegers = variable.domain.isInteger() && oneIn(3);
    std::string op = onIntegers ? choose<std::string>({"^", "|", "&", "<<", ">>", "%"})
                                : choose<std::string>({"+", "-", "*"});
    Expression other = onIntegers ? literal(between(1, 7)) : numberOrLiteral();
    return binary(op, variable, other).written(variable.text + " " + op + "= " + other.text + ";");
  }

  void ifStatement() {
    Expression x = let(number(), "let mut ");
    Test branches = test(x);
    auto arm = [&](const Expression &seen) {
      return inBranch(seen, [&] { return assignment(seen); });
    };
    Expression ifTrue = arm(branches.ifTrue);
    bool hasElse = oneIn(2);
    Expression result = ifElse(branches.condition, ifTrue, hasElse ? arm(branches.ifFalse) : x);
    line(hasElse ? result.text : result.text.substr(0, result.text.rfind(" else ")));
    keep(result.written(x.text));
  }

  void swapTuple() {
    Expression a = choose(numbers), b = numberOrLiteral();
    Expression swap = binary(">", a, b);
    std::string low = freshName("v"), high = freshName("v");
    line("let (" + low + ", mut " + high + ") = if " + swap.text + " { (" + listOf({b, a}) +
         ") } else { (" + listOf({a, b}) + ") };");
    keep(ifElse(swap, b, a).written(low));
    keep(ifElse(swap, a, b).written(high));
  }

  /// Whether the subject matches a random pattern, with that pattern as its text.
  Expression pattern(const Expression &subject) {
    Expression first = literal(choose(subject.values));
    Expression matches = binary("==", subject, first).written(first.text);
    if (oneIn(3)) {
      Expression last = literal(first.at(0) + between(0, 6));
      matches = binary("&&", binary(">=", subject, first), binary("<=", subject, last))
                    .written(first.text + "..=" + last.text);
    }
    if (!oneIn(4))
      return matches;
    Expression other = pattern(subject);
    return binary("||", matches, other).written(matches.text + " | " + other.text);
  }

  void match() {
    Expression subject = let(integer());
    bool isStatement = oneIn(3);
    Expression target = isStatement ? let(number(), "let mut ") : subject;
    auto arm = [&] {
      Expression value = isStatement ? assignment(target) : numberOrLiteral();
      return isStatement ? value.written("{ " + value.text + " }") : value;
    };
    Expression result = arm();
    std::string arms = "_ => " + result.text;
    for (int count = between(1, 3); count > 0; --count) {
      Expression matches = pattern(subject), value = arm();
      arms.insert(0, matches.text + " => " + value.text + ", ");
      result = pick(matches, {result, value});
    }
    result = result.written("match " + subject.text + " { " + arms + " }", Precedence::Block);
    if (isStatement)
      line(result.text);
    keep(isStatement ? result.written(target.text) : result);
  }

  Array array() {
    if (!arrays.empty() && !oneIn(3))
      return choose(arrays);
    Expressions elements;
    Expression a = choose(numbers);
    int length = between(2, 5);
    std::string text;
    if (oneIn(3)) {
      for (int i = 0; i < length; ++i)
        elements.push_back(binary("-", a, binary("*", literal(i), literal(i))));
      text = "for i in 0.." + std::to_string(length) + " { " + a.text + " - i * i }";
    } else if (oneIn(6)) {
      elements.assign(length, a);
      text = a.text + "; " + std::to_string(length);
    } else {
      while (std::ssize(elements) < length)
        elements.push_back(choose(numbers));
      text = listOf(elements);
    }
    std::string name = freshName("a");
    line("let " + name + " = [" + text + "];");
    return arrays.emplace_back(Array{name, elements});
  }

  void loop() {
    Expression total = let(number(), "let mut ");
    Array source = array();
    Type type = numberType();
    std::string op = choose<std::string>({"+", "-", "*"});
    bool byIndex = oneIn(2), wraps = op == "*" || oneIn(2);
    Expression next;
    for (size_t i = 0; i < source.elements.size(); ++i) {
      Expression element = source.elements[i].written(byIndex ? source.name + "[i]" : "x");
      next = binary(op, total, element);
      if (byIndex)
        next = binary("+", next, literal(i).written("i"));
      if (wraps)
        next = cast(next, type);
      total = next.written(total.text);
    }
    line((byIndex ? "for i in 0..len(" + source.name + ")" : "for x in " + source.name) + " { " +
         total.text + " = " + next.text + "; }");
    keep(total);
  }

  void helperFunction() {
    Type type = numberType();
    Expressions arguments{number(), fitting(type)};
    Expression typed = arguments[1].written(freshName("q"));
    typed.domain.fractionBits = type.domain.fractionBits;
    Expression untyped = arguments[0].written(freshName("q"));

    Expressions outerNumbers = std::exchange(numbers, {untyped, typed});
    Expressions outerBools = std::exchange(bools, {});
    std::string outerBody = std::exchange(draft.body, "");
    keep(operation());
    Expression result = operation();
    std::string name = freshName("f");
    std::string resultType = oneIn(2) ? " -> " + Type::around(result.domain).text : "";
    draft.items += "fn " + name + "(" + untyped.text + ", " + typed.text + ": " + type.text + ")" +
                   resultType + " {\n" + draft.body + "    " + result.text + "\n}\n";
    numbers = outerNumbers;
    bools = outerBools;
    draft.body = outerBody;
    keep(result.written(name + "(" + listOf(arguments) + ")"));
  }

  Type smallType(int maxBits) {
    bool isSigned = oneIn(2);
    int bits = between(1, maxBits);
    return Type::sized(isSigned, bits, between(0, bits));
  }

  void realFunction() {
    const RealFunction &function = realFunctions[between(0, std::size(realFunctions) - 1)];
    Type first = smallType(5), second = smallType(3), type = smallType(8);
    Expression x = fitting(first), y = fitting(second);
    Expression real{.domain = {-1000, 1000}};
    for (size_t row = 0; row < rowCount; ++row)
      real.values.emplace_back(function.evaluate(x.at(row).get_d(), y.at(row).get_d()));
    std::string name = freshName("f");
    draft.items += "lut fn " + name + "(x: " + first.text + ", y: " + second.text + ") -> " +
                   type.text + " { " + function.body + " }\n";
    keep(saturate(real, type).written(name + "(" + listOf({x, y}) + ")"));
  }

  /// An encrypted read, sometimes with the index in range only because of an `if` around it.
  Expression read(const Array &from) {
    Rational last = from.elements.size() - 1;
    Expression index = choose(numbers);
    if (!index.domain.isInteger() || index.domain.hi < 0 || index.domain.lo > last || oneIn(2)) {
      index = upTo(last.get_num());
      return pick(index, from.elements).written(from.name + "[" + index.text + "]");
    }
    Expression inside = binary("<", index, literal(last + 1));
    if (index.domain.lo < 0)
      inside = binary("&&", binary(">=", index, literal(0)), inside);
    Expression entry = pick(narrowed(index, 0, last), from.elements);
    return ifElse(inside, entry.written(from.name + "[" + index.text + "]"), numberOrLiteral());
  }

  void constantTable() {
    Array table{freshName("T")};
    if (oneIn(10)) {
      std::string text = "lookups";
      for (char letter : text)
        table.elements.push_back(literal(letter));
      draft.items += "const " + table.name + " = \"" + text + "\";\n";
      return keep(read(table));
    }
    Type type = oneIn(8) ? numberType() : smallType(8);
    for (int count = between(1, oneIn(5) ? 300 : 20); count > 0; --count) {
      table.elements.push_back(literal(valueIn(type.domain)));
      table.elements.back().domain.fractionBits = type.domain.fractionBits;
    }
    draft.items += "const " + table.name + ": [" + type.text + "; " +
                   std::to_string(table.elements.size()) + "] = [" + listOf(table.elements) +
                   "];\n";
    keep(read(table));
  }

  void readArray() {
    Array from = array();
    if (!oneIn(3))
      return keep(read(from));
    Expressions reversed(from.elements.rbegin(), from.elements.rend());
    std::vector<std::string> texts;
    for (size_t i = reversed.size(); i-- > 0;)
      texts.push_back(from.name + "[" + std::to_string(i) + "]");
    Expression row = upTo(1), column = upTo(reversed.size() - 1);
    keep(pick(row, {pick(column, from.elements), pick(column, reversed)})
             .written("[" + from.name + ", [" + join(texts) + "]][" + row.text + "][" +
                      column.text + "]"));
  }

  void writeArray() {
    Array source = array(), copy{freshName("a"), source.elements};
    Expression index = upTo(copy.elements.size() - 1), value = numberOrLiteral();
    bool adds = oneIn(3);
    line("let mut " + copy.name + " = " + source.name + ";");
    line(copy.name + "[" + index.text + (adds ? "] += " : "] = ") + value.text + ";");
    if (adds)
      value = binary("+", pick(index, copy.elements), value);
    for (size_t i = 0; i < copy.elements.size(); ++i)
      copy.elements[i] = pick(binary("==", index, literal(i)), {copy.elements[i], value})
                             .written(copy.name + "[" + std::to_string(i) + "]");
    arrays.push_back(copy);
    keep(oneIn(2) ? read(copy) : choose(copy.elements));
  }

  void reduceArray() {
    auto [name, elements] = array();
    if (elements.size() > 2 && oneIn(3)) {
      name += "[1.." + std::to_string(elements.size()) + "]";
      elements.erase(elements.begin());
    }
    if (!oneIn(4)) {
      std::string function = choose<std::string>({"sum", "min", "max", "argmax"});
      return keep(builtIn(function, elements).written(function + "(" + name + ")"));
    }
    Expressions weights;
    while (weights.size() < elements.size())
      weights.push_back(oneIn(3) ? numberOrLiteral() : integerLiteral());
    keep(dot(weights, elements).written("dot([" + listOf(weights) + "], " + name + ")"));
  }

  void compareAggregates() {
    Expressions left{number(), choose(numbers)}, right{numberOrLiteral(), choose(numbers)};
    Expression same =
        binary("&&", binary("==", left[0], right[0]), binary("==", left[1], right[1]));
    bool isArray = oneIn(2), negated = oneIn(2);
    auto group = [&](const Expressions &members) {
      return isArray ? "[" + listOf(members) + "]" : "(" + listOf(members) + ")";
    };
    std::string text = group(left) + (negated ? " != " : " == ") + group(right);
    bools.push_back(let((negated ? unary('!', same) : same).written(text)));
  }

  std::vector<Array> arrays;
};

} // namespace

RandomProgram generateProgram(uint64_t seed, int length) {
  return ProgramWriter(seed).write(length, seed % 5 > 1);
}

RandomProgram generateRewrite(uint64_t seed, int length, int version) {
  return ProgramWriter(seed).write(length, version > 0 && seed % 5 == 2, ~(4 * seed + version));
}

} // namespace lutc
