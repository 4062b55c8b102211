#include "compiler/Rules/Input/Parameters.h"

#include "compiler/Rules/Convert/Bits.h"
#include "compiler/Rules/Operations.h"
#include "compiler/Rules/Wide.h"

namespace lutc {

/// Separate entries take about a kilobyte each to plan.
constexpr size_t maxSeparateEntries = 1 << 20;

static BigInt largestDigit(DigitMap::Leaf leaf, unsigned digit, unsigned width) {
  return std::min<BigInt>((leaf.range.hi - leaf.layout.offset) >> (digit * width),
                          powerOfTwo(width) - 1);
}

Integer ParameterDigits::assemble(DigitMap::Leaf leaf,
                                  llvm::function_ref<Digit(int, Interval)> digit) {
  unsigned width = encoding.digitBits;
  Integer value{{}, leaf.layout.offset, leaf.range};
  for (unsigned i = 0; i < leaf.layout.count; ++i) {
    Interval span{0, int(largestDigit(leaf, i, width).get_si())};
    value.terms.push_back(
        {span.hi == 0 ? Digit::constant(0) : digit(int(leaf.position + i), span), i * width});
  }
  return normalize(builder, value);
}

Integer ParameterDigits::cutUp(DigitMap::Leaf leaf) {
  unsigned width = encoding.digitBits;
  Integer value{{}, leaf.layout.offset, leaf.range};
  for (unsigned i = 0; i < leaf.layout.count; ++i) {
    Integer whole{.range = {0, largestDigit(leaf, i, width)},
                  .validBits = unsigned(encoding.phaseBits),
                  .wide = {builder.wideInput(placeOf(leaf.position + i))}};
    for (auto [digit, shift] : normalize(builder, whole).terms)
      value.terms.push_back({digit, shift + i * width});
  }
  return normalize(builder, value);
}

/// The torus holds the numbers of a signed type of `phaseBits` bits.
Integer ParameterDigits::roundAndClamp(size_t position) {
  DigitMap::Leaf leaf = map.find(position);
  if (!rounded.contains(position)) {
    BigInt half = powerOfTwo(encoding.phaseBits - 1);
    Integer raised = roundWide(builder, builder.wideInput(placeOf(leaf.position)),
                               leaf.layout.offset + half, encoding.phaseBits);
    rounded[position] = normalize(builder, weightedSum(builder, {Weighted{raised, 1}}, -half));
  }
  return assume(lowerClamp(builder, rounded[position], leaf.range, leaf.range), leaf.range);
}

Integer ParameterDigits::leaf(size_t position) {
  if (isApproximate)
    return roundAndClamp(position);
  const Zone &zone = builder.zone;
  DigitMap::Leaf leaf = map.find(position);
  bool isWhole = leaf.layout.count == 1;
  if (encoding.digitBits > zone.selectorBits &&
      (!isWhole || leaf.range.size() > zone.selectorSize())) {
    if (!isWhole || !liftsFreely)
      return cutUp(leaf);
    return {.constant = leaf.layout.offset,
            .range = leaf.range,
            .wide = {builder.wideInput(placeOf(leaf.position))}};
  }
  return assemble(leaf, [&](int at, Interval span) {
    return encoding.isGgsw() ? builder.inputBit(number, at, encoding.hasLevels())
                             : builder.input(placeOf(at), span);
  });
}

/// The one index that several make, in steps of the last. Each of `strides` is a multiple of that.
static Integer joined(RuleBuilder &builder, llvm::ArrayRef<Integer> indexes,
                      llvm::ArrayRef<size_t> strides) {
  std::vector<Weighted> terms;
  for (auto [index, stride] : llvm::zip(indexes, strides))
    terms.push_back({index, stride / strides.back()});
  return normalize(builder, indexes.size() == 1 ? indexes[0] : weightedSum(builder, terms));
}

std::optional<Integer> ParameterDigits::readPacked(lut::ReadOp op,
                                                   llvm::ArrayRef<Integer> indexes) {
  DigitMap::Leaf start = map.find(op.getLeaf());
  auto strides = llvm::map_to_vector(op.getStrides(), [&](size_t stride) {
    return map.find(op.getLeaf() + stride).position - start.position;
  });
  IndexBits bits(builder, joined(builder, indexes, strides));
  if (bits.bits.empty())
    return std::nullopt;
  NodeId read = builder.read(bits.bits, bits.index(), number, int(strides.back()));
  return assemble(start, [&](int at, Interval span) { return builder.entry(read, at, span); });
}

Integer ParameterDigits::read(lut::ReadOp op, llvm::ArrayRef<Integer> indexes) {
  if (encoding.form == Form::GlwePacked && encoding.phaseBits == builder.zone.selectorBits + 1 &&
      builder.limits.allowed[idOf(inputTable)])
    if (std::optional<Integer> element = readPacked(op, indexes))
      return *element;
  llvm::SmallVector<size_t> strides(indexes.size(), 1), reaches;
  for (auto [index, length] : llvm::zip(indexes, op.getLengths()))
    reaches.push_back(std::min<size_t>(length, llvm::PowerOf2Ceil(index.range.hi.get_ui() + 1)));
  for (size_t i = indexes.size(); i-- > 1;)
    strides[i - 1] = strides[i] * reaches[i];
  Integer position = joined(builder, indexes, strides);
  size_t first = position.range.lo.get_ui(), last = position.range.hi.get_ui();
  if (last - first >= maxSeparateEntries)
    throw Unfit(
        "an array of over 2^20 inputs can be read at an index only by 'vertical-packing' with "
        "'input-glwe-packed', which a lasting parameter cannot have");
  std::vector<Integer> entries(last + 1);
  for (size_t i = first; i <= last; ++i) {
    size_t at = op.getLeaf();
    for (auto [dense, length, stride] : llvm::zip(strides, reaches, op.getStrides()))
      at += i / dense % length * stride;
    entries[i] = leaf(at);
  }
  return pick(builder, position, entries);
}

} // namespace lutc
