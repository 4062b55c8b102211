#include "compiler/Rules/Arithmetic.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {
namespace {

using lut::Binary;

Integer zero() { return Integer::fromConstant(0); }

Integer negatedIf(RuleBuilder &builder, Digit condition, const Integer &value) {
  if (condition == Digit::constant(0))
    return value;
  Integer normal = normalize(builder, value);
  return select(builder, condition, subtract(builder, zero(), normal), normal);
}

Integer magnitude(RuleBuilder &builder, const Integer &value, Digit isNegative) {
  return normalize(builder,
                   assume(negatedIf(builder, isNegative, value), lut::absRange(value.range)));
}

/// Rounds down, for a positive divisor, by multiplying with a reciprocal that is exact over the
/// dividend's range: Granlund and Montgomery, "Division by invariant integers using
/// multiplication".
Integer floorDivide(RuleBuilder &builder, const Integer &value, const BigInt &divisor) {
  Range range{floorDiv(value.range.lo, divisor), floorDiv(value.range.hi, divisor)};
  if (range.isSingle())
    return Integer::fromConstant(range.lo);
  if (auto amount = lut::exactLog2(divisor))
    return shiftRight(builder, value, *amount);
  BigInt base = range.lo * divisor, largest = value.range.hi - base;
  unsigned amount = 0;
  BigInt reciprocal;
  do
    reciprocal = floorDiv(powerOfTwo(++amount), divisor) + 1;
  while ((reciprocal * divisor - powerOfTwo(amount)) * largest >= powerOfTwo(amount));
  BigInt offset = (range.lo << amount) - base * reciprocal;
  Integer scaled =
      builder.run<Job::Sum>(llvm::ArrayRef(Weighted{value, reciprocal}), offset, allBits);
  return assume(shiftRight(builder, scaled, amount), range);
}

/// `value - quotient * divisor`, known to lie in `range`, so that only its low bits are worked out.
Integer remainderOf(RuleBuilder &builder, const Integer &value, const Integer &quotient,
                    const BigInt &divisor, const Range &range) {
  unsigned bits = range.bits();
  return lowBits(builder, weightedSum(builder, {{value, 1}, {quotient, -divisor}}, 0, bits), bits,
                 range);
}

Integer divideByConstant(RuleBuilder &builder, Binary kind, const Integer &a,
                         const BigInt &divisor) {
  if (divisor == 0)
    return kind == Binary::Rem ? a : zero();
  BigInt size = abs(divisor);
  if (kind == Binary::FloorDiv)
    return floorDivide(builder, divisor < 0 ? subtract(builder, zero(), a) : a, size);

  // Raising a negative dividend by just under the divisor turns rounding down into truncation.
  Integer isBelowZero = fromDigit(builder, isNegative(builder, a));
  Integer raised = weightedSum(builder, {{a, 1}, {isBelowZero, size - 1}});
  Integer quotient = assume(floorDivide(builder, raised, size),
                            lut::binaryRange(Binary::Div, a.range, {size, size}));
  if (kind == Binary::Rem)
    return remainderOf(builder, a, quotient, size, lut::binaryRange(kind, a.range, {size, size}));
  return divisor < 0 ? subtract(builder, zero(), quotient) : quotient;
}

} // namespace

Integer divide(RuleBuilder &builder, Binary kind, const Integer &dividend, const Integer &divisor) {
  Integer a = normalize(builder, dividend), b = normalize(builder, divisor);
  if (b.range.isSingle())
    return divideByConstant(builder, kind, a, b.range.lo);

  Digit aIsNegative = isNegative(builder, a), bIsNegative = isNegative(builder, b);
  Integer top = magnitude(builder, a, aIsNegative), bottom = magnitude(builder, b, bIsNegative);
  auto [quotient, remainder] = builder.run<Job::Divide>(top, bottom);
  if (kind == Binary::Rem) {
    // A zero divisor leaves only as many of the dividend's bits as a divisor has.
    if (b.range.contains(0) && top.range.bits() > bottom.range.bits())
      remainder = select(builder, equal(builder, b, zero()), top, remainder);
    return negatedIf(builder, aIsNegative, remainder);
  }

  Digit signsDiffer =
      builder.apply({aIsNegative, bIsNegative}, [](llvm::ArrayRef<int> x) { return x[0] != x[1]; });
  if (kind == Binary::FloorDiv) {
    Digit roundsAway = builder.apply({signsDiffer, equal(builder, remainder, zero())},
                                     [](llvm::ArrayRef<int> x) { return x[0] && !x[1]; });
    quotient = weightedSum(builder, {{quotient, 1}, {fromDigit(builder, roundsAway), 1}});
  }
  quotient = negatedIf(builder, signsDiffer, quotient);
  return b.range.contains(0) ? select(builder, equal(builder, b, zero()), zero(), quotient)
                             : quotient;
}

Integer wrap(RuleBuilder &builder, const Integer &value, const Range &target) {
  BigInt size = target.size();
  if (auto bits = lut::exactLog2(size))
    return lowBits(builder, value, *bits, target);
  Integer normal = normalize(builder, value);
  Integer turns =
      floorDivide(builder, weightedSum(builder, {Weighted{normal, 1}}, -target.lo), size);
  return remainderOf(builder, normal, turns, size, target);
}

} // namespace lutc
