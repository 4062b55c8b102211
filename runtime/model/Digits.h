// Between a value's leaves and the phases of its digits.
#pragma once

#include "runtime/model/Interface.h"

#include <span>

namespace lutc {

/// Where the digits of each leaf lie among those of a value: leaf by leaf, the lowest first.
///
/// The `GlwePacked` form leaves gaps. The elements of an array lie a power of two apart, and the
/// array starts at a multiple of its size, rounded up to a power of two. So each bit of an index
/// either chooses among polynomials or moves within one.
class DigitMap {
public:
  struct Leaf {
    const Range &range;
    const DigitLayout &layout;
    size_t position;
  };

  /// The shape must outlive the map.
  DigitMap(const Shape &shape, const Encoding &encoding);

  /// With the gaps.
  size_t size() const { return digits; }
  Leaf find(size_t leaf) const;

  template <class Visit>
  void forEachLeaf(Visit &&visit, size_t position = 0) const {
    if (shape->isLeaf())
      visit(Leaf{shape->range, layout, position});
    for (size_t i = 0; i < (shape->kind == Shape::Kind::Array ? shape->length : 1); ++i)
      for (const DigitMap &member : members)
        member.forEachLeaf(visit, position + i * stride + member.start);
  }

private:
  const Shape *shape;
  DigitLayout layout;
  std::vector<DigitMap> members;
  size_t digits = 0, leaves = 0;
  /// The distance between an array's elements, and where this starts in its tuple.
  size_t stride = 0, start = 0;
  /// What its position must be a multiple of.
  size_t alignment = 1;
};

inline size_t digitCount(const Shape &shape, const Encoding &encoding) {
  return DigitMap(shape, encoding).size();
}

/// One for each digit, but for a form with levels one for each level of each.
inline size_t phasesPerDigit(const Encoding &encoding) {
  return encoding.hasLevels() ? encoding.gadget.levels : 1;
}

inline size_t phaseCount(const Shape &shape, const Encoding &encoding) {
  return digitCount(shape, encoding) * phasesPerDigit(encoding);
}

/// The words of one fresh ciphertext without its masks.
size_t bodyWords(const Encoding &encoding, const SecretParameters &secret);
/// The ciphertexts of one value. A packed value fills whole polynomials.
size_t ciphertextCount(const Shape &shape, const Encoding &encoding,
                       const SecretParameters &secret);

/// Fills `phases`, which has `phaseCount` places, apart from any gaps. Throws an `Error` unless the
/// leaves fit the parameter's type.
void encodePhases(std::span<Torus> phases, const Parameter &parameter, const Encoding &encoding,
                  const Leaves &leaves);

struct DecodedValue {
  Leaves leaves;
  /// False if a digit or a leaf came out as a value that it cannot have. `leaves` is then wrong,
  /// and may lie outside its type.
  bool inRange = true;
};

/// Rounds away the noise of `phaseCount` phases.
DecodedValue decodePhases(const Shape &shape, const Encoding &encoding,
                          std::span<const Torus> phases);
/// The same for a whole result, whose members may each have an encoding.
DecodedValue decodeResult(const EntryInterface &entry, std::span<const Torus> phases);

} // namespace lutc
