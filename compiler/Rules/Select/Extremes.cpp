// The minimum and the maximum, as a comparison and a selection.
#include "compiler/Rules/Arithmetic.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {

Integer extreme(RuleBuilder &builder, lut::Binary kind, const Integer &first,
                const Integer &second) {
  Range range = lut::binaryRange(kind, first.range, second.range);
  Integer a = normalize(builder, first), b = normalize(builder, second);
  bool isMinimum = kind == lut::Binary::Min;

  // Single digits need one lookup on their difference: b + min(a - b, 0).
  int size = builder.zone.selectorSize();
  if (a.range.bits() < 16 && b.range.bits() < 16 && !a.range.isSingle() && !b.range.isSingle() &&
      a.range.size() + b.range.size() - 1 <= size) {
    Digit x = upper(builder, a, 0), y = upper(builder, b, 0);
    Digit change = builder.map(builder.sum({x, -1 * y}), [&](int difference) {
      return isMinimum ? std::min(difference, 0) : std::max(difference, 0);
    });
    Interval known{int(range.lo.get_si()), int(range.hi.get_si())};
    return fromDigit(builder, builder.sum({y, change}, known));
  }
  // Ties may go either way. Comparing with an even constant reads no digit below its lowest set
  // bit, and comparing with 0 only a sign.
  if (a.range.isSingle())
    std::swap(a, b);
  bool isOdd = b.range.isSingle() && b.range.lo % 2 != 0 && b.range.lo < a.range.hi;
  Digit isLess = less(builder, a, isOdd ? Integer::fromConstant(b.range.lo + 1) : b);
  return assume(isMinimum ? select(builder, isLess, a, b) : select(builder, isLess, b, a), range);
}

} // namespace lutc
