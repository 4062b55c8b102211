// Bitwise operations, shifts by amounts that are not constant, and counting bits.
#include "compiler/Lowering/Arithmetic.h"
#include "dialect/Lut/Ranges.h"

#include <bit>

namespace lutc {

using lut::Binary;

Integer bitwise(CircuitBuilder &builder, Binary kind, const Integer &first, const Integer &second) {
  int size = builder.configuration.selectorSize();
  bool hasConstant = first.range.isSingle() || second.range.isSingle();
  bool inBits = builder.configuration.bitwiseInBits && !hasConstant;
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    // Two bits fit even the smallest selector, without its padding bit.
    if (ranges[0].size() <= 2 && ranges[1].size() <= 2)
      return true;
    return !inBits && ranges[0].size() * ranges[1].size() <= size;
  };
  // With a constant, each digit is left as it is: many then need no lookup at all.
  Alignment alignment{.fits = fits, .joinBits = hasConstant || inBits ? 1 : allBits};
  Integer a = normalize(builder, first), b = normalize(builder, second);

  llvm::SmallVector<Term> digits;
  for (const DigitColumn &column : align(builder, {&a, &b}, alignment)) {
    Digit digit = builder.apply(column.digits, [&](llvm::ArrayRef<int> x) {
      return kind == Binary::And ? x[0] & x[1] : kind == Binary::Or ? x[0] | x[1] : x[0] ^ x[1];
    });
    digits.push_back({digit, column.shift});
  }
  return fromDigits(digits, lut::binaryRange(kind, a.range, b.range));
}

/// A barrel shifter: one selection for each bit of the amount.
Integer shift(CircuitBuilder &builder, Binary kind, const Integer &value, const Integer &amount) {
  unsigned width = value.range.bits();
  auto by = [&](const Integer &x, const BigInt &distance) {
    if (kind == Binary::Shl)
      return shiftLeft(builder, x, distance.get_ui());
    return shiftRight(builder, x, distance < width ? distance.get_ui() : width);
  };
  if (amount.range.isSingle())
    return by(value, amount.range.lo);

  Integer distance = normalize(builder, amount), result = value;
  unsigned steps = distance.range.bits();
  if (kind == Binary::Shr)
    steps = std::min<unsigned>(steps, std::bit_width(width));
  for (unsigned bit = 0; bit < steps; ++bit) {
    result = normalize(builder, result);
    result = select(builder, field(builder, distance, bit, bit + 1), by(result, powerOfTwo(bit)),
                    result);
  }
  // The remaining bits all shift everything away.
  Digit isNear = equal(builder, shiftRight(builder, distance, steps), Integer::fromConstant(0));
  result = normalize(builder, result);
  return isNear == Digit::constant(1) ? result : select(builder, isNear, result, by(result, width));
}

Integer popcount(CircuitBuilder &builder, const Integer &value) {
  Integer total{{}, 0, lut::popcountRange(value.range)};
  for (const Term &term : normalize(builder, value).terms)
    total.terms.push_back(
        {builder.map(term.digit, [](int digit) { return std::popcount(unsigned(digit)); }), 0});
  return total;
}

} // namespace lutc
