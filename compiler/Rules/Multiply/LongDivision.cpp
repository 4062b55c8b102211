// Division by an encrypted value, a bit of the quotient at a time.
#include "compiler/Rules/Convert/Decisions.h"

namespace lutc {
namespace {

/// The diagram for a bit grows with the square of those before it.
constexpr unsigned bitsPerRemainder = 4;

/// Under a zero divisor the remainder wraps, so that it never has more bits than a divisor.
Integer remainderOf(RuleBuilder &builder, const Integer &difference, const BigInt &most,
                    const Range &divisor) {
  Range range{
      0, std::min<BigInt>(most, divisor.lo > 0 ? divisor.hi - 1 : powerOfTwo(divisor.bits()) - 1)};
  return normalize(builder, lowBits(builder, difference, range.bits(), range));
}

/// Restoring division.
std::optional<Division> divideByDigits(RuleBuilder &builder, const Integer &a, const Integer &b) {
  Integer zero = Integer::fromConstant(0), remainder = zero,
          quotient{.range = lut::unsignedRange(a.range.bits())};
  for (unsigned bit = a.range.bits(); bit-- > 0;) {
    Integer next = fromDigit(builder, field(builder, a, bit, bit + 1));
    Integer partial = normalize(
        builder, assume(weightedSum(builder, {{remainder, 2}, {next, 1}}), {0, a.range.hi >> bit}));
    Digit goesIn = -1 * less(builder, partial, b) + 1;
    quotient.terms.push_back({goesIn, bit});
    unsigned bits = std::min(partial.range.bits(), b.range.bits());
    Integer taken =
        select(builder, goesIn, lowBits(builder, b, bits, lut::unsignedRange(bits)), zero);
    remainder = remainderOf(builder, subtract(builder, partial, taken), partial.range.hi, b.range);
  }
  return Division{quotient, remainder};
}

/// Several bits of the quotient are decided on the terms of one remainder, before its carries are.
std::optional<Division> divideByDecisions(RuleBuilder &builder, const Integer &a,
                                          const Integer &b) {
  constexpr size_t runs = size_t{bitsPerRemainder} * bitsPerRemainder;
  llvm::SmallVector<Digit> dividend = decidedBits(builder, a, a.range.bits(), runs),
                           divisor = decidedBits(builder, b, b.range.bits(), runs * a.range.bits());
  Integer remainder = Integer::fromConstant(0),
          quotient{.range = lut::unsignedRange(a.range.bits())};
  for (unsigned top = a.range.bits(), count = 0; top > 0; top -= count) {
    count = (top - 1) % bitsPerRemainder + 1;
    BigInt most =
        std::min<BigInt>(((remainder.range.hi + 1) << count) - 1, a.range.hi >> (top - count));
    llvm::SmallVector<Digit> bits(llvm::ArrayRef(dividend).slice(top - count, count));
    llvm::append_range(bits, decidedBits(builder, remainder, remainder.range.bits(), runs));
    Integer partial = fromBits(bits, {0, most});
    for (unsigned place = count; place-- > 0;) {
      Integer trial = partial;
      for (auto [i, bit] : llvm::enumerate(divisor))
        trial.terms.push_back({-1 * bit, unsigned(i) + place});
      std::optional<Digit> isOver = decideSign(builder, Relation::Less, trial);
      if (!isOver)
        return std::nullopt;
      Digit goesIn = -1 * bootstrapped(builder, *isOver) + 1;
      quotient.terms.push_back({goesIn, top - count + place});
      // Where the divisor goes in, it has no more bits than the remainder.
      for (unsigned i = 0; i < divisor.size() && i + place < bitLength(most); ++i)
        partial.terms.push_back({builder.decide({divisor[i], goesIn},
                                                [](llvm::ArrayRef<int> x) { return -x[0] * x[1]; }),
                                 i + place});
    }
    remainder = remainderOf(builder, partial, most, b.range);
  }
  return Division{quotient, remainder};
}

} // namespace

const Rule divideRestoring{.build = divideByDigits};
const Rule divideDecisions{
    .build = divideByDecisions, .form = ValueForm::Decisions, .needs = {Technique::CmuxDiagram}};

} // namespace lutc
