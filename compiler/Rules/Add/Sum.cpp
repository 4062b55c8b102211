// Weighted sums, which only gather terms: Carry.cpp does the work when digits are needed.
#include "compiler/Rules/Wide.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {
namespace {

/// Past this, a sum's operand is normalised first, so that a long chain of sums is not quadratic.
constexpr size_t maxPendingTerms = 4096;

struct SignedBit {
  int sign;
  unsigned shift;
};

/// A weight as few signed powers of two as possible: its non-adjacent form, or its plain bits if
/// those are as few.
llvm::SmallVector<SignedBit> signedBits(const BigInt &weight) {
  int sign = sgn(weight);
  BigInt rest = abs(weight);
  llvm::SmallVector<SignedBit> plain, sparse;
  for (unsigned shift = 0; shift < bitLength(rest); ++shift)
    if (mpz_tstbit(rest.get_mpz_t(), shift))
      plain.push_back({sign, shift});
  if (plain.size() < 3)
    return plain;
  for (unsigned shift = 0; rest != 0; ++shift, rest >>= 1)
    if (mpz_odd_p(rest.get_mpz_t())) {
      int bit = mpz_tstbit(rest.get_mpz_t(), 1) ? -1 : 1;
      sparse.push_back({sign * bit, shift});
      rest -= bit;
    }
  return sparse.size() < plain.size() ? sparse : plain;
}

} // namespace

Integer weightedSum(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms, const BigInt &constant,
                    unsigned neededBits) {
  if (llvm::any_of(terms, [](const Weighted &term) { return term.value.isWide(); }))
    return sumWithWide(builder, terms, constant, neededBits);
  Integer total = Integer::fromConstant(constant);
  for (const auto &[operand, weight, wide, factors] : terms) {
    if (weight == 0)
      continue;
    llvm::SmallVector<SignedBit> bits = signedBits(weight);
    unsigned validBits = operand.validBits == allBits ? allBits : operand.validBits + bits[0].shift;
    // Each bit of the weight copies the terms, so pending carries are paid for first.
    bool keepsCarries =
        validBits >= neededBits && operand.terms.size() <= maxPendingTerms && bits.size() == 1;
    std::optional<Integer> normal;
    if (!operand.isNormal && !keepsCarries)
      normal = normalize(builder, operand);
    else
      total.validBits = std::min(total.validBits, validBits);
    const Integer &value = normal ? *normal : operand;

    builder.spend(8 + bits.size() * value.terms.size());
    for (auto [sign, shift] : bits)
      for (const Term &term : value.terms)
        if (term.shift + shift < neededBits)
          total.terms.push_back({sign * term.digit, term.shift + shift});
        else
          total.validBits = std::min(total.validBits, neededBits);
    total.constant += weight * value.constant;
    total.range = lut::addRange(total.range, lut::scaleRange(value.range, weight));
  }
  return total;
}

Integer subtract(RuleBuilder &builder, const Integer &a, const Integer &b) {
  return weightedSum(builder, {{a, 1}, {b, -1}});
}

Integer shiftLeft(RuleBuilder &builder, const Integer &value, unsigned amount) {
  return weightedSum(builder, {Weighted{value, powerOfTwo(amount)}});
}

Integer lowBits(RuleBuilder &builder, Integer value, unsigned bits, const Range &range) {
  assert(range.size() <= powerOfTwo(bits));
  if (value.validBits < bits)
    value = normalize(builder, value);
  if (value.validBits == allBits && range.contains(value.range))
    return value;
  // A negative value's low bits can be many more than its own, and too many for a wide value.
  if (value.isWide() && spanBits(range) > spanBits(value.range))
    value = normalize(builder, value);
  value.validBits = bits;
  value.range = range;
  value.isNormal = false;
  return value;
}

const Rule sumDigits{.build = +[](RuleBuilder &builder, llvm::ArrayRef<Weighted> terms,
                                  const BigInt &constant, unsigned neededBits) {
  return std::optional(weightedSum(builder, terms, constant, neededBits));
}};

} // namespace lutc
