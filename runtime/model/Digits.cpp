#include "runtime/model/Digits.h"

#include "runtime/base/Error.h"
#include "runtime/model/Columns.h"

#include <bit>

namespace lutc {

static size_t divideUp(size_t a, size_t b) { return (a + b - 1) / b; }

DigitMap::DigitMap(const Shape &shape, const Encoding &encoding) : shape(&shape) {
  bool hasGaps = encoding.form == Form::GlwePacked;
  if (shape.isLeaf()) {
    layout = digitLayout(shape.range, encoding.digitBits);
    digits = layout.count;
    leaves = 1;
  }
  for (const Shape &each : shape.members) {
    DigitMap &member = members.emplace_back(each, encoding);
    member.start = divideUp(digits, member.alignment) * member.alignment;
    alignment = std::max(alignment, member.alignment);
    digits = member.start + member.digits;
    leaves += member.leaves;
  }
  bool isArray = shape.kind == Shape::Kind::Array;
  // Gaps at every level of a deep type could otherwise overflow.
  if (double(digits) * double(isArray ? shape.length : 1) > 0x1p48)
    throw Error("a value has too many digits to be encrypted");
  if (isArray) {
    stride = hasGaps ? std::bit_ceil(digits) : digits;
    digits = shape.length * stride;
    leaves *= shape.length;
    alignment = hasGaps ? std::bit_ceil(digits) : 1;
  }
}

DigitMap::Leaf DigitMap::find(size_t leaf) const {
  const DigitMap *map = this;
  size_t position = 0;
  while (!map->shape->isLeaf()) {
    const DigitMap *member = map->members.data();
    if (map->shape->kind == Shape::Kind::Array) {
      position += leaf / member->leaves * map->stride;
      leaf %= member->leaves;
    }
    for (; leaf >= member->leaves; ++member)
      leaf -= member->leaves;
    position += member->start;
    map = member;
  }
  return {map->shape->range, map->layout, position};
}

size_t bodyWords(const Encoding &encoding, const SecretParameters &secret) {
  if (encoding.form == Form::Ggsw)
    return size_t(secret.rank + 1) * encoding.gadget.levels * secret.degree;
  return encoding.isPacked() ? secret.degree : 1;
}

size_t ciphertextCount(const Shape &shape, const Encoding &encoding,
                       const SecretParameters &secret) {
  return divideUp(phaseCount(shape, encoding), encoding.isPacked() ? secret.degree : 1);
}

/// The phase of the digit 1, at one level.
static Torus stepOf(const Encoding &encoding, int level) {
  return encoding.hasLevels() ? encoding.gadget.weight(level)
                              : Torus(1) << (64 - encoding.phaseBits);
}

void encodePhases(std::span<Torus> phases, const Parameter &parameter, const Encoding &encoding,
                  const Leaves &leaves) {
  auto misfit = [&] {
    return Error("the value of '" + parameter.name + "' does not fit its type");
  };
  if (leaves.size() != parameter.shape.leafCount())
    throw misfit();
  auto value = leaves.begin();
  size_t levels = phasesPerDigit(encoding);
  BigInt rest;
  DigitMap(parameter.shape, encoding).forEachLeaf([&](DigitMap::Leaf leaf) {
    if (!leaf.range.contains(*value))
      throw misfit();
    rest = *value++ - leaf.layout.offset;
    for (unsigned i = 0; i < leaf.layout.count; ++i, rest >>= encoding.digitBits) {
      Torus digit = rest.get_ui() & ((Torus(1) << encoding.digitBits) - 1);
      for (size_t level = 0; level < levels; ++level)
        phases[(leaf.position + i) * levels + level] = digit * stepOf(encoding, int(level));
    }
  });
}

DecodedValue decodePhases(const Shape &shape, const Encoding &encoding,
                          std::span<const Torus> phases) {
  Torus step = stepOf(encoding, 0);
  DecodedValue decoded;
  DigitMap(shape, encoding).forEachLeaf([&](DigitMap::Leaf leaf) {
    BigInt &value = decoded.leaves.emplace_back(leaf.layout.offset);
    Torus excess = 0;
    for (unsigned i = 0; i < leaf.layout.count; ++i) {
      Torus phase = phases[(leaf.position + i) * phasesPerDigit(encoding)];
      Torus digit = (phase + step / 2) >> std::countr_zero(step);
      excess |= digit >> encoding.digitBits;
      value += BigInt(digit) << (i * encoding.digitBits);
    }
    decoded.inRange &= excess == 0 && leaf.range.contains(value);
  });
  return decoded;
}

DecodedValue decodeResult(const EntryInterface &entry, std::span<const Torus> phases) {
  DecodedValue whole;
  for (const auto &[name, shape, encoding] : resultColumns(entry)) {
    DecodedValue member = decodePhases(shape, encoding, phases);
    std::ranges::move(member.leaves, std::back_inserter(whole.leaves));
    whole.inRange &= member.inRange;
    phases = phases.subspan(phaseCount(shape, encoding));
  }
  return whole;
}

} // namespace lutc
