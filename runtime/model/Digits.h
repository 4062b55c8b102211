// Between a value's leaves and the phases of its digits.
#pragma once

#include "runtime/model/Interface.h"

#include <span>

namespace lutc {

/// How many ciphertexts a value takes.
inline size_t digitCount(const Shape &shape, const Encoding &encoding) {
  if (shape.isLeaf())
    return digitLayout(shape.range, encoding.digitBits).count;
  size_t count = 0;
  for (const Shape &member : shape.members)
    count += digitCount(member, encoding);
  return shape.kind == Shape::Kind::Array ? count * shape.length : count;
}

/// Fills `phases`, which has `digitCount` places. Throws an `Error` unless the leaves fit the
/// parameter's type.
void encodePhases(std::span<Torus> phases, const Parameter &parameter, const Encoding &encoding,
                  const Leaves &leaves);

struct DecodedValue {
  Leaves leaves;
  /// False if a digit or a leaf came out as a value that it cannot have. `leaves` is then wrong,
  /// and may lie outside its type.
  bool inRange = true;
};

/// Rounds away the noise of `digitCount` phases.
DecodedValue decodePhases(const Shape &shape, const Encoding &encoding,
                          std::span<const Torus> phases);

} // namespace lutc
