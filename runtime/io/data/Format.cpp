#include "runtime/io/data/Format.h"

#include "runtime/model/Interface.h"

namespace lutc {

std::string formatNumber(const BigInt &units, unsigned fractionBits) {
  // 2^-F is 5^F / 10^F.
  BigInt scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), 5, fractionBits);
  std::string digits = BigInt(abs(units) * scale).get_str();
  if (digits.size() <= fractionBits)
    digits.insert(0, fractionBits + 1 - digits.size(), '0');
  digits.insert(digits.size() - fractionBits, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.')
    digits.pop_back();
  return units < 0 ? "-" + digits : digits;
}

static std::string takeValue(const Shape &shape, const Leaves &leaves, size_t &next) {
  if (shape.kind == Shape::Kind::Bool)
    return leaves.at(next++) != 0 ? "true" : "false";
  if (shape.isEnum())
    return '"' + shape.labels.at(leaves.at(next++).get_ui()) + '"';
  if (shape.kind == Shape::Kind::Number)
    return formatNumber(leaves.at(next++), shape.fractionBits);
  std::string items;
  for (size_t i = 0; i < shape.itemCount(); ++i) {
    items += i ? ", " : "";
    items += shape.isStruct() ? '"' + shape.labels[i] + "\": " : "";
    items += takeValue(shape.item(i), leaves, next);
  }
  return shape.isStruct() ? "{" + items + "}" : "[" + items + "]";
}

std::string formatValue(const Shape &shape, const Leaves &leaves) {
  size_t next = 0;
  return takeValue(shape, leaves, next);
}

std::string formatShape(const Shape &shape) {
  if (!shape.name.empty())
    return shape.name;
  if (shape.kind == Shape::Kind::Bool)
    return "bool";
  if (shape.kind == Shape::Kind::Array)
    return "[" + formatShape(shape.item(0)) + "; " + std::to_string(shape.length) + "]";
  if (shape.kind == Shape::Kind::Tuple) {
    std::string members;
    for (const Shape &member : shape.members)
      members += (members.empty() ? "" : ", ") + formatShape(member);
    return "(" + members + ")";
  }
  unsigned bits = shape.range.bits();
  bool isSigned = shape.range.lo < 0;
  if (shape.fractionBits > 0)
    return (isSigned ? "fix<" : "ufix<") + std::to_string(int(bits) - int(shape.fractionBits)) +
           ", " + std::to_string(shape.fractionBits) + ">";
  if (shape.range.size() == powerOfTwo(bits))
    return (isSigned ? "i" : "u") + std::to_string(bits);
  return "int<" + shape.range.lo.get_str() + ", " + shape.range.hi.get_str() + ">";
}

std::string formatDefinition(const Shape &shape) {
  std::string parts;
  for (size_t i = 0; i < shape.labels.size(); ++i)
    parts += (i ? ", " : "") + shape.labels[i] +
             (shape.isStruct() ? ": " + formatShape(shape.members[i]) : "");
  return (shape.isStruct() ? "struct " : "enum ") + shape.name + " { " + parts + " }";
}

static void gatherNamedShapes(std::vector<Shape> &named, const Shape &shape) {
  if (!shape.name.empty() && std::ranges::find(named, shape) != named.end())
    return;
  for (const Shape &member : shape.members)
    gatherNamedShapes(named, member);
  if (!shape.name.empty())
    named.push_back(shape);
}

std::vector<Shape> namedShapesOf(const Interface &interface) {
  std::vector<Shape> named;
  for (const EntryInterface &entry : interface.entries) {
    for (const Parameter &parameter : entry.signature.parameters)
      gatherNamedShapes(named, parameter.shape);
    gatherNamedShapes(named, entry.signature.result);
  }
  return named;
}

std::string describeNamesakes(const Shape &found, const Shape &wanted) {
  std::vector<Shape> theirs, ours;
  gatherNamedShapes(theirs, found);
  gatherNamedShapes(ours, wanted);
  for (const Shape &their : theirs)
    if (auto our = std::ranges::find(ours, their.name, &Shape::name);
        our != ours.end() && *our != their)
      return "\nnote: one has " + formatDefinition(their) + ", and the other " +
             formatDefinition(*our);
  return "";
}

static std::string formatResultType(const Signature &signature) {
  auto marked = [&](const Shape &shape, size_t member) {
    return (signature.isResultLasting(member) ? "lasting " : "") + formatShape(shape);
  };
  if (signature.lastingResults.size() < 2)
    return marked(signature.result, 0);
  std::string members;
  for (size_t i = 0; i < signature.lastingResults.size(); ++i)
    members += (i > 0 ? ", " : "") + marked(signature.result.members[i], i);
  return "(" + members + ")";
}

std::string formatSignature(const Signature &signature) {
  std::string parameters;
  for (const Parameter &parameter : signature.parameters)
    parameters += (parameters.empty() ? "" : ", ") + parameter.name + ": " +
                  (parameter.isPublic ? "public " : "") + (parameter.isLasting ? "lasting " : "") +
                  formatShape(parameter.shape);
  return signature.name + "(" + parameters + ") -> " + formatResultType(signature);
}

} // namespace lutc
