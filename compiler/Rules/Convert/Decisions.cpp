#include "compiler/Rules/Convert/Decisions.h"

#include "compiler/Rules/Convert/Bits.h"

namespace lutc {

/// A value that grows by a few nodes at each step of a loop is best bootstrapped at about this
/// size.
constexpr size_t mostSharedNodes = 12;
constexpr unsigned mostWholeBits = 16;

std::optional<Digit> repeatable(RuleBuilder &builder, Digit digit, size_t runs) {
  std::optional<Digit> decision = builder.asDecision(digit);
  if (!decision || decision->isConstant())
    return decision;
  size_t nodes = builder.nodesOf(*decision);
  size_t bits = llvm::Log2_32_Ceil(builder.sizeOf({decision->node, 1, 0}));
  // The bootstrap would run it once too.
  bool isCheap = nodes == 1 || (nodes * (runs - 1) <= nodesWorthABit * bits && nodes < mostNodes);
  return isCheap && !builder.sealed.contains(decision->node) ? decision : std::nullopt;
}

Digit bootstrapped(RuleBuilder &builder, Digit digit) {
  auto [lo, hi] = builder.rangeOf(digit);
  GgswBit isHigh = builder.bitOf(digit, [hi](int value) { return value == hi; });
  return (hi - lo) * builder.decisionOf(isHigh) + lo;
}

Digit decided(RuleBuilder &builder, Digit digit, size_t runs) {
  std::optional<Digit> decision = repeatable(builder, digit, runs);
  return decision && builder.sizeOf(*decision) <= builder.sizeOf(digit)
             ? *decision
             : bootstrapped(builder, digit);
}

llvm::SmallVector<Digit> decidedBits(RuleBuilder &builder, const Integer &value, unsigned count,
                                     size_t runs) {
  Integer normal = normalize(builder, value);
  ConversionScope scope(builder, value);
  llvm::SmallVector<DigitColumn> columns = bootstrapColumns(builder, normal);
  llvm::SmallVector<std::optional<Digit>> kept;
  for (DigitColumn &column : columns)
    if (kept.emplace_back(repeatable(builder, column.digits[0], runs)))
      column.digits[0] = Digit::constant(0);

  llvm::SmallVector<Digit> bits;
  size_t at = 0;
  for (auto [place, bit] : llvm::enumerate(bitsOf(builder, columns, count))) {
    while (at + 1 < columns.size() && columns[at + 1].shift <= place)
      ++at;
    unsigned skip = std::min<unsigned>(place - columns[at].shift, 30);
    std::optional<Digit> decision = kept[at];
    bits.push_back(
        decision
            ? builder.decide(*decision, [&](llvm::ArrayRef<int> x) { return x[0] >> skip & 1; })
            : builder.decisionOf(bit));
  }
  return bits;
}

Integer fromBits(llvm::ArrayRef<Digit> bits, const Range &range) {
  llvm::SmallVector<Term> terms;
  for (auto [place, bit] : llvm::enumerate(bits))
    terms.push_back({range.lo < 0 && place + 1 == bits.size() ? -1 * bit : bit, unsigned(place)});
  return fromDigits(terms, range);
}

llvm::SmallVector<Term> decidedTerms(RuleBuilder &builder, Term term, size_t runs) {
  auto [digit, shift] = term;
  if (std::optional<Digit> decision = repeatable(builder, digit, runs))
    return {{*decision, shift}};
  // The node's own bits serve every multiple of it.
  Interval range = builder.rangeOf({digit.node, 1, 0});
  llvm::SmallVector<Term> terms{{Digit::constant(digit.scale * range.lo + digit.offset), shift}};
  Integer own{{Term{{digit.node, 1, -range.lo}}}, 0, {0, range.size() - 1}, allBits, true};
  for (GgswBit bit : bitsOf(builder, own, own.range.bits()))
    terms.push_back({digit.scale * builder.decisionOf(bit), shift++});
  return terms;
}

std::optional<Digit> asOneDecision(RuleBuilder &builder, const Integer &value) {
  if (value.isWide() || value.validBits != allBits || value.range.bits() > mostWholeBits)
    return std::nullopt;
  BigInt scale, offset = value.constant;
  NodeId node = -1;
  for (auto [digit, shift] : value.terms) {
    if (!digit.isConstant() && std::exchange(node, digit.node) != digit.node && scale != 0)
      return std::nullopt;
    scale += BigInt(digit.scale) << shift;
    offset += BigInt(digit.offset) << shift;
  }
  if (bitLength(scale) > mostWholeBits || bitLength(offset) > mostWholeBits + 1)
    return std::nullopt;
  std::optional<Digit> decision = repeatable(builder, int(scale.get_si()) * Digit{node, 1, 0}, 1);
  return decision ? std::optional(*decision + int(offset.get_si())) : std::nullopt;
}

void seal(RuleBuilder &builder, const Integer &value) {
  for (const Term &term : value.terms)
    if (!builder.isPublicBit(term.digit))
      if (auto decision = builder.asDecision(term.digit);
          decision && builder.nodesOf(*decision) > mostSharedNodes)
        builder.sealed.insert(decision->node);
}

} // namespace lutc
