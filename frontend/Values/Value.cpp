#include "frontend/Values/Value.h"

#include "dialect/Lut/Evaluate.h"

#include <llvm/Support/Format.h>

namespace lutc::frontend {

namespace {

constexpr size_t fanOut = 16;
constexpr long smallestShared = -1024, largestShared = 4096;

thread_local uint64_t liveBytes = 0;

/// With the limbs of its range, and the terms of a short sum.
constexpr uint64_t scalarBytes = sizeof(Scalar) + 112;

uint64_t bytesOf(const Aggregate &aggregate) {
  return sizeof(Aggregate) + sizeof(Value) * (aggregate.shape->length / aggregate.childLength + 4);
}

size_t childLengthFor(size_t length) {
  size_t childLength = 1;
  while (childLength * fanOut < length)
    childLength *= fanOut;
  return childLength;
}

Value makeConstant(const Type *shape, const BigInt &units, unsigned fraction,
                   bool looksDecimal = false) {
  auto *scalar = new Scalar(shape, {units, units}, fraction);
  scalar->isConstant = true;
  scalar->looksDecimal = looksDecimal;
  return scalar;
}

void appendColumns(llvm::SmallVectorImpl<uint16_t> &fractions, const Type &type) {
  if (type.isLeaf())
    fractions.push_back(type.fraction);
  for (const Type *member : type.members)
    appendColumns(fractions, *member);
}

} // namespace

uint64_t bytesInValues() { return liveBytes; }

Scalar::Scalar(const Type *shape, Range range, unsigned fraction)
    : Node(Kind::Scalar, shape), fraction(fraction), range(std::move(range)) {
  liveBytes += scalarBytes;
}

Scalar::~Scalar() {
  liveBytes -= scalarBytes;
  auto *sum = std::get_if<PendingSum>(&source);
  if (!sum)
    return;
  // A sum built in a loop is a chain as long as the loop, too long to free by recursion.
  std::vector<Term> dying = std::move(sum->terms);
  while (!dying.empty()) {
    Value next = std::move(dying.back().value);
    dying.pop_back();
    if (auto *inner = std::get_if<PendingSum>(&next.scalar().source); inner && next.useCount() == 1)
      std::ranges::move(std::exchange(inner->terms, {}), std::back_inserter(dying));
  }
}

Decimal::Decimal(const Type *shape, mpq_class value, Span origin)
    : Node(Kind::Decimal, shape), value(std::move(value)), origin(origin) {
  liveBytes += scalarBytes;
}

Decimal::~Decimal() { liveBytes -= scalarBytes; }

Aggregate::Aggregate(const Type *shape, size_t childLength, std::vector<Value> children)
    : Node(Kind::Aggregate, shape), childLength(childLength), children(std::move(children)) {
  liveBytes += bytesOf(*this);
}

Aggregate::~Aggregate() { liveBytes -= bytesOf(*this); }

const Value &rootOf(const Value &value) {
  const auto *narrowing = std::get_if<Narrowing>(&value.scalar().source);
  return narrowing ? narrowing->root : value;
}

const Knowledge &factsWhen(const Value &condition, bool outcome) {
  static const Knowledge none;
  const auto &facts = condition.scalar().facts;
  return facts ? facts->when(outcome) : none;
}

mpq_class rationalOf(const Value &constant) {
  if (constant.isDecimal())
    return constant.decimal().value;
  return mpq_class(constant.range().lo) >> constant.fraction();
}

BigInt unitsBelow(const mpq_class &value, unsigned fraction) {
  return floorDiv(value.get_num() << fraction, value.get_den());
}

BigInt nearestUnits(const mpq_class &value, unsigned fraction) {
  return (unitsBelow(value, fraction + 1) + 1) >> 1;
}

Values::Values(Context &context)
    : context(context), types(context), unitValue(new Aggregate(types.unit(), 1, {})),
      neverValue(new Aggregate(types.unit(), 1, {})),
      booleans{makeConstant(types.boolean(), 0, 0), makeConstant(types.boolean(), 1, 0)},
      smallIntegers(largestShared - smallestShared + 1) {}

Value Values::constant(const BigInt &units, unsigned fraction) {
  if (fraction > 0 || units < smallestShared || units > largestShared)
    return makeConstant(types.numberShape(), units, fraction);
  Value &shared = smallIntegers[units.get_si() - smallestShared];
  if (!shared)
    shared = makeConstant(types.numberShape(), units, 0);
  return shared;
}

Value Values::variant(const Type &type, size_t position) {
  return makeConstant(&type, position, 0);
}

Value Values::literal(const mpq_class &value, bool looksDecimal, Span origin) {
  std::optional<unsigned> fraction = lut::exactLog2(value.get_den());
  if (!fraction)
    return new Decimal(types.numberShape(), value, origin);
  if (looksDecimal && *fraction == 0)
    return makeConstant(types.numberShape(), value.get_num(), 0, true);
  return constant(value.get_num(), *fraction);
}

Value Values::known(const Type *shape, const BigInt &units, unsigned fraction) {
  return new Scalar(shape, {units, units}, fraction);
}

Value Values::narrowed(const Value &value, Range range) {
  if (range == value.range())
    return value;
  auto *scalar = new Scalar(value.shape(), std::move(range), value.fraction());
  scalar->source = Narrowing{rootOf(value)};
  return scalar;
}

Value Values::input(const Type &type, PendingInput place) {
  place.type = type.kind == Type::Kind::Array ? type.member(0) : &type;
  if (type.kind == Type::Kind::Array)
    return inputArray(type.length, place);
  if (type.isLeaf()) {
    auto *scalar = new Scalar(type.shape, type.range, type.fraction);
    scalar->source = place;
    return scalar;
  }
  std::vector<Value> members;
  for (const Type *member : type.members) {
    members.push_back(input(*member, place));
    place.firstLeaf += member->leaves;
  }
  return new Aggregate(type.shape, 1, std::move(members));
}

Value Values::inputArray(size_t length, const PendingInput &place) {
  auto *array = new Aggregate(types.array(place.type->shape, length), childLengthFor(length), {});
  array->input = std::make_unique<PendingInput>(place);
  array->fittedType = place.type;
  return array;
}

Value Values::branch(const Type *element, size_t length,
                     llvm::function_ref<Value(size_t, size_t)> child) {
  const Type *shape = types.array(element, length);
  size_t childLength = childLengthFor(length);
  std::vector<Value> parts;
  parts.reserve(llvm::divideCeil(length, childLength));
  for (size_t first = 0; first < length; first += childLength)
    parts.push_back(child(first, std::min(childLength, length - first)));
  context.spend(parts.size());
  return new Aggregate(shape, childLength, std::move(parts));
}

Value Values::array(std::vector<Value> elements) {
  const Type *element = elements.front().shape();
  auto build = [&](auto &self, size_t start, size_t length) -> Value {
    return branch(element, length, [&](size_t first, size_t count) {
      return length <= fanOut ? std::move(elements[start + first])
                              : self(self, start + first, count);
    });
  };
  return build(build, 0, elements.size());
}

Value Values::repeat(const Value &element, size_t count) {
  Value part = count <= fanOut ? element : nullptr;
  return branch(element.shape(), count, [&](size_t, size_t length) {
    if (count > fanOut && (!part || part.shape()->length != length))
      part = repeat(element, length);
    return part;
  });
}

Value Values::tuple(std::vector<Value> members) {
  std::vector<const Type *> shapes;
  shapes.reserve(members.size());
  for (const Value &member : members)
    shapes.push_back(member.shape());
  const Type *shape = types.tuple(std::move(shapes));
  return new Aggregate(shape, 1, std::move(members));
}

const std::vector<Value> &Values::children(const Value &aggregate) {
  const Aggregate &node = aggregate.aggregate();
  if (node.input && node.children.empty()) {
    PendingInput place = *node.input;
    for (size_t first = 0; first < node.shape->length; first += node.childLength) {
      size_t length = std::min(node.childLength, node.shape->length - first);
      node.children.push_back(node.childLength == 1 ? input(*place.type, place)
                                                    : inputArray(length, place));
      place.firstLeaf += length * place.type->leaves;
    }
  }
  return node.children;
}

Value Values::withChildren(const Value &aggregate, std::vector<Value> replacements) {
  if (replacements == children(aggregate))
    return aggregate;
  return new Aggregate(aggregate.shape(), aggregate.aggregate().childLength,
                       std::move(replacements));
}

Value Values::element(const Value &aggregate, size_t index) {
  size_t childLength = aggregate.aggregate().childLength;
  const Value &child = children(aggregate)[index / childLength];
  return childLength == 1 ? child : element(child, index % childLength);
}

std::vector<Value> Values::elements(const Value &aggregate) {
  std::vector<Value> result;
  result.reserve(aggregate.shape()->length);
  for (size_t i = 0; i < aggregate.shape()->length; ++i) {
    context.spend();
    result.push_back(element(aggregate, i));
  }
  return result;
}

Value Values::withElement(const Value &aggregate, size_t index, Value replacement) {
  size_t childLength = aggregate.aggregate().childLength;
  std::vector<Value> parts = children(aggregate);
  context.spend(1 + parts.size() / fanOut);
  Value &part = parts[index / childLength];
  part = childLength == 1 ? std::move(replacement)
                          : withElement(part, index % childLength, std::move(replacement));
  return withChildren(aggregate, std::move(parts));
}

Aggregate::Summary Values::summarize(const Value &value) {
  context.spend(value.shape()->columns);
  if (!value.isAggregate())
    return {value.isConstant(),
            !value.isConstant(),
            {static_cast<uint16_t>(value.isScalar() ? value.fraction() : 0)}};
  const Aggregate &node = value.aggregate();
  if (node.summary)
    return *node.summary;
  Aggregate::Summary summary;
  if (node.input) {
    summary.hasVariable = true;
    appendColumns(summary.finest, *node.input->type);
    return *(node.summary = std::move(summary));
  }
  for (const Value &child : node.children) {
    Aggregate::Summary part = summarize(child);
    summary.hasConstant |= part.hasConstant;
    summary.hasVariable |= part.hasVariable;
    if (!value.isArray() || summary.finest.empty())
      summary.finest.append(part.finest);
    else
      for (auto [finest, other] : llvm::zip_equal(summary.finest, part.finest))
        finest = std::max(finest, other);
  }
  return *(node.summary = std::move(summary));
}

Value Values::mapLeaves(const Value &value, bool onlyConstants,
                        llvm::function_ref<Value(const Value &, size_t)> map, size_t firstColumn) {
  context.spend();
  if (onlyConstants && !summarize(value).hasConstant)
    return value;
  if (!value.isAggregate())
    return map(value, firstColumn);
  const std::vector<Value> &parts = children(value);
  std::vector<Value> mapped;
  mapped.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    bool repeats = value.isArray() && i > 0 && parts[i] == parts[i - 1];
    mapped.push_back(repeats ? mapped.back()
                             : mapLeaves(parts[i], onlyConstants, map, firstColumn));
    firstColumn += value.isArray() ? 0 : parts[i].shape()->columns;
  }
  return withChildren(value, std::move(mapped));
}

void Values::forEachLeaf(const Value &value, llvm::function_ref<void(const Value &)> visit) {
  context.spend();
  if (!value.isAggregate())
    return visit(value);
  for (const Value &child : children(value))
    forEachLeaf(child, visit);
}

Value Values::withoutConstants(const Value &value) {
  return mapLeaves(value, true, [&](const Value &leaf, size_t) {
    requireBinary(leaf);
    return known(leaf.shape(), leaf.range().lo, leaf.fraction());
  });
}

Value Values::withFreshConstants(const Value &value) {
  return mapLeaves(value, true, [&](const Value &leaf, size_t) -> Value {
    if (leaf.isDecimal())
      return new Decimal(leaf.shape(), leaf.decimal().value, leaf.decimal().origin);
    return makeConstant(leaf.shape(), leaf.range().lo, leaf.fraction(), leaf.scalar().looksDecimal);
  });
}

void Values::requireBinary(const Value &leaf, const std::string &exactWay) {
  if (!leaf.isDecimal())
    return;
  const Decimal &decimal = leaf.decimal();
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.10g", decimal.value.get_d());
  bool isHere =
      context.site.begin <= decimal.origin.begin && decimal.origin.end <= context.site.end;
  std::string type = decimal.value < 0 ? "fix<" : "ufix<";
  type += std::to_string(bitLength(unitsBelow(decimal.value, 0)) + (decimal.value < 0)) + ", 16>";
  context.fail(
      isHere ? decimal.origin : context.site,
      text + " has no finite binary form, so it needs a type here",
      {{isHere ? "" : "it is written here", isHere ? std::nullopt : std::optional(decimal.origin)},
       exactWay,
       std::string(exactWay.empty() ? "" : "or, less exactly, ") +
           "round it to a step of your choice, as in 'const C: " + type + " = " + text +
           ";' or 'saturate<" + type + ">(" + text + ")'"});
}

} // namespace lutc::frontend
