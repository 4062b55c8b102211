// The nearest value in a range.
#include "compiler/Rules/Arithmetic.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {

/// To the range of an integer type: an aligned block of 2^bits values, or the two on either side of
/// a multiple of that. The bits above those say whether the value is below, inside or above it, and
/// one rotation then picks all the digits. A sign thus needs none of the low digits.
static std::optional<Integer> clampByPick(RuleBuilder &builder, const Integer &value,
                                          const Range &range) {
  unsigned bits = lut::exactLog2(range.size()).value_or(0);
  bool isTwoBlocks = bits > 0 && range.lo % range.size() != 0;
  bits -= isTwoBlocks;
  if (bits == 0 || range.lo % powerOfTwo(bits) != 0 || value.range.lo >= range.lo ||
      value.range.hi <= range.hi || !builder.canPack || builder.zone.selectorBits == 1)
    return std::nullopt;
  Integer normal = normalize(builder, value);
  Integer high = normalize(builder, shiftRight(builder, normal, bits));
  auto reaches = [&](const BigInt &block) {
    if (high.range.bits() >= 16 || high.range.size() > builder.zone.selectorSize())
      return -1 * less(builder, high, Integer::fromConstant(block)) + 1;
    return builder.map(upper(builder, high, 0), [&](int at) { return at >= block; });
  };
  BigInt first = range.lo >> bits, last = range.hi >> bits;
  Digit state = builder.sum({reaches(first), reaches(last + 1)});

  Integer result{{}, range.lo, range};
  Interval states = builder.rangeOf(state);
  Integer low = normalize(builder, lowBits(builder, normal, bits, lut::unsignedRange(bits)));
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    return ranges[0].hi < builder.zone.selectorSize();
  };
  auto columns = align(builder, {&low},
                       {.fits = fits,
                        .columnCost = 3.0 / builder.zone.selectorSize(),
                        .joinBits = unsigned(builder.zone.digitBits)});
  for (auto [i, column] : llvm::enumerate(columns)) {
    unsigned width = (i + 1 < columns.size() ? columns[i + 1].shift : bits) - column.shift;
    if (width > unsigned(builder.zone.selectorBits))
      throw Unfit("a clamped digit does not fit a selector");
    std::array entries{Digit::constant(0), column.digits[0], Digit::constant((1 << width) - 1)};
    result.terms.push_back(
        {builder.pick(state, llvm::ArrayRef(entries).slice(states.lo, states.size())),
         column.shift});
  }
  if (isTwoBlocks)
    result.terms.push_back({reaches(last), bits});
  return result;
}

static std::optional<Integer> clampBySelections(RuleBuilder &builder, const Integer &value,
                                                const Range &range) {
  Integer result = value;
  if (result.range.lo < range.lo)
    result = extreme(builder, lut::Binary::Max, result, Integer::fromConstant(range.lo));
  if (result.range.hi > range.hi)
    result = extreme(builder, lut::Binary::Min, result, Integer::fromConstant(range.hi));
  return result;
}

const Rule clampPacked{.build = clampByPick, .forcedBy = packingTechniques};
const Rule clampSelections{.build = clampBySelections, .forcedBy = {Technique::CmuxDiagram}};

} // namespace lutc
