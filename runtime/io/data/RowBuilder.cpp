#include "runtime/io/data/RowBuilder.h"

#include "runtime/base/Error.h"

#include <boost/algorithm/string/join.hpp>
#include <boost/spirit/home/x3.hpp>

#include <charconv>
#include <span>

namespace lutc {

[[noreturn]] static void fail(const Field &field, const std::string &fault) {
  throw Error("'" + field.name + "' " + fault);
}

[[noreturn]] static void failAtPath(std::string_view name) {
  throw Error("cannot read the index in " + quote(name) + "; write it like x[0] or m[1][2]");
}

/// Makes `Credit Score`, `creditScore` and `credit_score` equal.
static std::string loosen(std::string_view name) {
  std::string loose = lowerCase(name);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '\n'; });
  return loose;
}

static Field itemOf(const Field &field, size_t index) {
  Field item{field.parameter, &field.shape->item(index), field.name, field.firstLeaf};
  bool isArray = field.shape->kind == Shape::Kind::Array;
  item.name += isArray                   ? "[" + std::to_string(index) + "]"
               : field.shape->isStruct() ? "." + field.shape->labels[index]
                                         : "." + std::to_string(index);
  item.firstLeaf += isArray ? index * item.shape->leafCount() : 0;
  for (size_t i = 0; !isArray && i < index; ++i)
    item.firstLeaf += field.shape->item(i).leafCount();
  return item;
}

/// The field or variant that `name` means, spelled as loosely as a parameter may be.
static std::optional<size_t> findLabel(const Shape &shape, std::string_view name) {
  const std::vector<std::string> &labels = shape.labels;
  if (auto exact = std::ranges::find(labels, name); exact != labels.end())
    return exact - labels.begin();
  std::optional<size_t> found;
  std::string loose = loosen(name);
  for (size_t i = 0; i < labels.size() && !loose.empty(); ++i) {
    if (loosen(labels[i]) != loose)
      continue;
    if (found)
      throw Error(quote(name) + " could be '" + labels[*found] + "' or '" + labels[i] +
                  "'; spell it as the program does");
    found = i;
  }
  return found;
}

static std::string listLabels(const Shape &shape) {
  constexpr size_t most = 20;
  std::span<const std::string> labels = shape.labels;
  return boost::join(std::vector(labels.begin(), labels.begin() + std::min(most, labels.size())),
                     ", ") +
         (labels.size() > most ? ", ..." : "");
}

static BigInt readVariant(const Field &field, std::string_view text) {
  const Shape &shape = *field.shape;
  std::string prefix = shape.name + "::";
  if (auto index = findLabel(shape, text.substr(text.starts_with(prefix) ? prefix.size() : 0)))
    return *index;
  fail(field, (text.empty() ? "has no value" : "is " + quote(text)) + ", but the variants of " +
                  shape.name + " are " + listLabels(shape));
}

static bool isByteArray(const Shape &shape) {
  return shape.kind == Shape::Kind::Array && shape.item(0) == Shape{.range = {0, 255}};
}

/// In units of the field's step.
static BigInt readLeaf(const Field &field, std::string_view text, DecimalMarks marks) {
  const Shape &shape = *field.shape;
  if (shape.isEnum())
    return readVariant(field, text);
  std::optional<Number> number = parseNumber(text, marks);
  if (!number && isMissing(text))
    fail(field, text.empty() ? "has no value" : "has no value: it is " + quote(text));
  if (shape.kind == Shape::Kind::Bool) {
    std::string word = number && !number->otherValue ? number->value.get_str() : lowerCase(text);
    if (word != "1" && word != "yes" && word != "0" && word != "no")
      fail(field, "must be true or false, but is " + quote(text));
    return int(word == "1" || word == "yes");
  }
  if (!number || number->isBool)
    fail(field, "must be a number, but is " + quote(text));
  // To the nearest step, with ties toward +infinity.
  auto round = [&](const mpq_class &x) {
    return floorDiv((x.get_num() << (shape.fractionBits + 1)) + x.get_den(), 2 * x.get_den());
  };
  bool isInteger = shape.fractionBits == 0;
  bool isDecided =
      number->otherValue && !isInteger && !shape.range.contains(round(*number->otherValue));
  if (!number->doubt.empty() && !isDecided)
    fail(field, "cannot be read: " + number->doubt);
  if (isInteger && number->value.get_den() != 1)
    fail(field, "must be an integer, but is " + quote(text));
  BigInt units = round(number->value);
  if (!shape.range.contains(units))
    fail(field, "is " + quote(text) + ", outside the range of " + formatShape(shape) + ", " +
                    formatNumber(shape.range.lo, shape.fractionBits) + " to " +
                    formatNumber(shape.range.hi, shape.fractionBits));
  return units;
}

static Item listOfBytes(const Field &field, const std::string &text) {
  size_t length = field.shape->length;
  // The two forms cannot be confused, because their lengths differ.
  bool isHex = text.size() == 2 * length + 2 && lowerCase(text).starts_with("0x") &&
               text.find_first_not_of("0123456789abcdefABCDEF", 2) == text.npos;
  requireIntact(text);
  if (!isHex && text.size() != length)
    fail(field, "takes " + countOf(length, "byte") + ", but the text " + quote(text) + " has " +
                    std::to_string(text.size()) + "; give text of that length, a list, or 0x and " +
                    std::to_string(2 * length) + " hexadecimal digits");
  Item list{Item::Kind::List};
  for (size_t i = 0; i < length; ++i)
    list.items.push_back(
        {.text = isHex ? "0x" + text.substr(2 + 2 * i, 2) : std::to_string(uint8_t(text[i]))});
  return list;
}

/// Fails for the first part of the field that has no values.
static void requireGiven(const Field &field, std::span<const std::optional<BigInt>> leaves) {
  auto own = leaves.subspan(field.firstLeaf, field.shape->leafCount());
  size_t missing = std::count(own.begin(), own.end(), std::nullopt);
  if (missing > 0 && missing == own.size())
    fail(field, "(" + formatShape(*field.shape) + ") is missing");
  for (size_t i = 0; missing > 0 && i < field.shape->itemCount(); ++i)
    requireGiven(itemOf(field, i), leaves);
}

RowBuilder::RowBuilder(const Signature &signature, Wanted wanted)
    : signature(signature), wanted(wanted) {
  for (const Parameter &parameter : signature.parameters) {
    parameters.push_back({parameters.size(), &parameter.shape, parameter.name});
    shared.emplace_back(isWanted(parameters.back()) ? parameter.shape.leafCount() : 0);
    leafCount += shared.back().size();
  }
  values = shared;
}

bool RowBuilder::isWanted(const std::optional<Field> &field) const {
  return field && (wanted == Wanted::All ||
                   signature.parameters[field->parameter].isPublic == (wanted == Wanted::Public));
}

std::string RowBuilder::describeParameters() const {
  std::string names;
  for (const Field &parameter : parameters)
    names += (names.empty() ? "" : ", ") + parameter.name;
  return signature.name + " takes " + (names.empty() ? "no parameters" : names);
}

std::vector<Field> RowBuilder::candidates(std::string_view name) const {
  name = trim(name.substr(0, name.find_first_of("[.")));
  if (auto exact = std::ranges::find(parameters, name, &Field::name); exact != parameters.end())
    return {*exact};
  std::vector<Field> found;
  for (std::string loose = loosen(name); const Field &parameter : parameters)
    if (!loose.empty() && loosen(parameter.name) == loose)
      found.push_back(parameter);
  return found;
}

std::optional<Field> RowBuilder::find(std::string_view name, bool mayBeUnused) const {
  namespace x3 = boost::spirit::x3;
  std::vector<Field> found = candidates(name);
  if (found.size() > 1)
    throw Error(quote(name) + " could be '" + found[0].name + "' or '" + found[1].name +
                "'; spell it as the program does");
  if (found.empty())
    return std::nullopt;
  std::vector<std::string> steps;
  auto step = x3::rule<struct Step, std::string>() = x3::raw[+~x3::char_("[].")];
  if (!x3::phrase_parse(name.begin() + std::min(name.find_first_of("[."), name.size()), name.end(),
                        *(('[' >> step >> ']') | ('.' >> step)) >> x3::eoi, x3::lit(' '), steps))
    failAtPath(name);
  Field field = found.front();
  for (const std::string &text : steps) {
    std::string_view part = trim(text);
    if (field.shape->isStruct()) {
      std::optional<size_t> position = findLabel(*field.shape, part);
      if (!position && mayBeUnused)
        return std::nullopt;
      if (!position)
        fail(field, "has no field " + quote(part) + "; the fields of " + field.shape->name +
                        " are " + listLabels(*field.shape));
      field = itemOf(field, *position);
      continue;
    }
    size_t index = 0;
    if (auto [end, fault] = std::from_chars(part.data(), part.data() + part.size(), index);
        fault != std::errc() || end != part.data() + part.size())
      failAtPath(name);
    if (index >= field.shape->itemCount())
      throw Error("there is no " + quote(name) + ": '" + field.name + "' is " +
                  formatShape(*field.shape) +
                  (field.shape->isLeaf() ? "" : ", and indexes start at 0"));
    field = itemOf(field, index);
  }
  return field;
}

void RowBuilder::set(const Field &field, const Item &item, DecimalMarks marks) {
  const Shape &shape = *field.shape;
  if (values[field.parameter].empty() && shape.leafCount() > 0)
    fail(parameters[field.parameter],
         "is missing from the first row; give it in every row or in none");
  if (item.kind == Item::Kind::String && isByteArray(shape))
    return set(field, listOfBytes(field, item.text));
  if (shape.isStruct()) {
    if (item.kind != Item::Kind::Object)
      fail(field, "must be an object with the fields " + listLabels(shape) + ", but is " +
                      (item.kind == Item::Kind::List ? "a list" : quote(item.text)));
    for (const Item &member : item.items) {
      if (std::optional<size_t> position = findLabel(shape, member.key))
        set(itemOf(field, *position), member);
      else
        ignored.insert(field.name + "." + member.key);
    }
    return;
  }
  if (item.kind == Item::Kind::Word && item.text == "null" && shape.isEnum())
    fail(field, "has no value: it is 'null'");
  if (item.kind == Item::Kind::Object)
    fail(field, "cannot be an object; from pandas, save with orient='records'");
  if (bool isList = item.kind == Item::Kind::List; isList == shape.isLeaf())
    fail(field, (isList ? "must be " : "must be a list, ") + formatShape(shape) + ", but is " +
                    (isList ? "a list" : quote(item.text)));
  if (item.items.size() != shape.itemCount())
    fail(field, "takes " + countOf(shape.itemCount(), "value") + ", but has " +
                    std::to_string(item.items.size()));
  for (size_t i = 0; i < item.items.size(); ++i)
    set(itemOf(field, i), item.items[i]);
  if (!shape.isLeaf())
    return;
  BigInt units = readLeaf(field, trim(item.text), marks);
  if (std::exchange(values[field.parameter][field.firstLeaf], std::move(units)))
    fail(field, shared[field.parameter][field.firstLeaf]
                    ? "is given both here and on the command line"
                    : "is given twice");
}

void RowBuilder::setFromText(const Field &field, std::string_view text, DecimalMarks marks) {
  std::string list(trim(text));
  if (list.empty())
    fail(field, "has no value");
  bool isBare =
      !field.shape->isStruct() && std::string_view("[(\"").find(list.front()) == list.npos;
  bool isNumbers = list.find_first_not_of("0123456789+-., ") == list.npos &&
                   (field.shape->length == 1 || list.find(',') != list.npos);
  if (field.shape->isLeaf() || (isBare && isByteArray(*field.shape) && !isNumbers))
    return set(field, {Item::Kind::String, std::string(text)}, marks);
  if (field.shape->isStruct() && !list.ends_with('}'))
    return set(field, {Item::Kind::String, list});
  set(field, parseLiteral(isBare ? "[" + list + "]" : list));
}

Row RowBuilder::finish() {
  auto isBlank = [](const auto &leaves) {
    return std::count(leaves.begin(), leaves.end(), std::nullopt) == std::ssize(leaves);
  };
  bool mayDrop = std::exchange(isFirstRow, false) && wanted == Wanted::SomeEncrypted &&
                 !std::ranges::all_of(values, isBlank);
  Row row(values.size());
  for (size_t i = 0; i < row.size(); ++i) {
    if (mayDrop && isBlank(values[i]))
      values[i] = shared[i] = {};
    if (!values[i].empty())
      requireGiven(parameters[i], values[i]);
    for (std::optional<BigInt> &leaf : values[i])
      row[i].push_back(std::move(leaf).value_or(0));
  }
  values = shared;
  return row;
}

} // namespace lutc
