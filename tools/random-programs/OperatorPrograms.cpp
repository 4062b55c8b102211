#include "tools/random-programs/Draft.h"

#include <functional>

namespace lutc {
namespace {

using namespace generator;

/// Adds a program for each expression that `write` makes of parameters `a`, `b`, ... of these
/// types.
void addPrograms(std::vector<RandomProgram> &programs, const std::vector<Type> &types,
                 const std::function<Expressions(const Expressions &)> &write) {
  size_t rowCount = 1;
  for (const Type &type : types)
    rowCount *= type.domain.range().size().get_ui();

  Draft draft(rowCount);
  Expressions parameters;
  size_t stride = 1;
  for (const Type &type : types) {
    Expression parameter{std::string(1, char('a' + parameters.size())), type.domain};
    size_t size = type.domain.range().size().get_ui();
    for (size_t row = 0; row < rowCount; ++row)
      parameter.values.emplace_back(type.domain.lo + row / stride % size);
    stride *= size;
    draft.addParameter(parameter.text + ": " + type.text, {parameter});
    parameters.push_back(parameter);
  }
  for (const Expression &result : write(parameters))
    programs.push_back(draft.finish({result}));
}

Expressions onOneNumber(const Expression &a, const std::vector<Type> &types) {
  Expressions results{unary('-', a), unary('~', a), binary("*", a, a), builtIn("abs", {a}),
                      builtIn("sign", {a})};
  if (a.domain.lo == 0)
    results.push_back(builtIn("popcount", {a}));
  for (const Type &type : types) {
    results.push_back(cast(a, type));
    results.push_back(saturate(a, type));
  }
  return results;
}

Expressions onTwoNumbers(const Expression &a, const Expression &b) {
  Expressions results;
  for (const char *op : {"+", "-", "*", "/", "%", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="})
    results.push_back(binary(op, a, b));
  for (const char *name : {"min", "max", "sum", "argmax"})
    results.push_back(builtIn(name, {a, b}));
  results.push_back(dot({a, b}, {b, literal(-3)}).written("dot([a, b], [b, -3])"));
  for (const Type &type : {Type::sized(false, 2), Type::sized(true, 5, 2)})
    results.push_back(divide(a, b, type));
  results.push_back(
      pick(binary("==", a, literal(0)), {b, a}).written("match a { 0 => a, _ => b }"));

  if (a.domain.lo == 0)
    for (bool left : {true, false})
      results.push_back(rotate(left, a.domain.range().bits(), a, b));
  if (b.domain.lo == 0) {
    results.push_back(binary("<<", a, b));
    results.push_back(binary(">>", a, b));
    Expressions entries;
    for (int place = 0; place <= b.domain.hi; ++place)
      entries.push_back(place % 3 == 1 ? literal(place - 5) : binary("+", a, literal(place)));
    results.push_back(pick(b, entries).written("[" + listOf(entries) + "][b]"));
  }
  return results;
}

Expressions onTwoBools(const Expression &a, const Expression &b) {
  Expressions results{unary('!', a), cast(a, Type::sized(false, 1))};
  for (const char *op : {"&", "|", "^", "&&", "||", "==", "!="})
    results.push_back(binary(op, a, b));
  return results;
}

} // namespace

std::vector<RandomProgram> operatorPrograms(unsigned maxBits) {
  std::vector<Type> types;
  for (unsigned bits = 1; bits <= maxBits; ++bits)
    for (bool isSigned : {false, true})
      types.push_back(Type::sized(isSigned, bits));

  std::vector<RandomProgram> programs;
  Type boolean = Type::boolean();
  addPrograms(programs, {boolean, boolean}, [](auto &x) { return onTwoBools(x[0], x[1]); });
  for (const Type &first : types) {
    addPrograms(programs, {first}, [&](auto &x) { return onOneNumber(x[0], types); });
    for (const Type &second : types) {
      addPrograms(programs, {first, second}, [](auto &x) { return onTwoNumbers(x[0], x[1]); });
      addPrograms(programs, {boolean, first, second},
                  [](auto &x) { return Expressions{ifElse(x[0], x[1], x[2])}; });
      // Both bounds have one type, which keeps the rows to a fifth.
      addPrograms(programs, {first, second, second},
                  [](auto &x) { return Expressions{builtIn("clamp", x)}; });
    }
  }
  return programs;
}

} // namespace lutc
