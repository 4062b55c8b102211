#include "runtime/model/Digits.h"

#include "runtime/base/Error.h"

namespace lutc {

void encodePhases(std::span<Torus> phases, const Parameter &parameter, const Encoding &encoding,
                  const Leaves &leaves) {
  auto misfit = [&] {
    return Error("the value of '" + parameter.name + "' does not fit its type");
  };
  if (leaves.size() != parameter.shape.leafCount())
    throw misfit();
  auto value = leaves.begin();
  auto phase = phases.begin();
  parameter.shape.forEachLeaf([&](const Shape &leaf) {
    if (!leaf.range.contains(*value))
      throw misfit();
    DigitLayout layout = digitLayout(leaf.range, encoding.digitBits);
    BigInt rest = *value++ - layout.offset;
    for (unsigned i = 0; i < layout.count; ++i, rest >>= encoding.digitBits) {
      Torus digit = rest.get_ui() & ((Torus(1) << encoding.digitBits) - 1);
      *phase++ = digit << (64 - encoding.phaseBits);
    }
  });
}

DecodedValue decodePhases(const Shape &shape, const Encoding &encoding,
                          std::span<const Torus> phases) {
  Torus halfStep = Torus(1) << (63 - encoding.phaseBits);
  auto phase = phases.begin();
  DecodedValue decoded;
  shape.forEachLeaf([&](const Shape &leaf) {
    DigitLayout layout = digitLayout(leaf.range, encoding.digitBits);
    BigInt &value = decoded.leaves.emplace_back(layout.offset);
    Torus excess = 0;
    for (unsigned i = 0; i < layout.count; ++i) {
      Torus digit = (*phase++ + halfStep) >> (64 - encoding.phaseBits);
      excess |= digit >> encoding.digitBits;
      value += BigInt(digit) << (i * encoding.digitBits);
    }
    decoded.inRange &= excess == 0 && leaf.range.contains(value);
  });
  return decoded;
}

} // namespace lutc
