// A sum of many terms that is compared with its own least or greatest value, as in "any" and "all".
#pragma once

#include "compiler/Rules/Arithmetic.h"

namespace lutc {

/// The comparison asks whether these digits, none of them negative, are all 0.
struct AllZero {
  llvm::SmallVector<Digit> digits;
  bool isNegated = false;

  Digit answer(Digit areZero) const { return isNegated ? -1 * areZero + 1 : areZero; }
};

inline std::optional<AllZero> asAllZero(RuleBuilder &builder, Relation relation, const Integer &a,
                                        const Integer &b) {
  const Integer &sum = a.range.isSingle() ? b : a;
  if (!(a.range.isSingle() || b.range.isSingle()) || sum.isNormal || sum.validBits != allBits ||
      llvm::count_if(sum.terms, [](const Term &term) { return term.shift == 0; }) < 3)
    return std::nullopt;
  Integer difference = subtract(builder, a, b);
  Range ends{difference.constant, difference.constant};
  for (auto [digit, shift] : difference.terms) {
    auto [lo, hi] = builder.rangeOf(digit);
    if (hi - lo >= builder.zone.selectorSize())
      return std::nullopt;
    ends = {ends.lo + (BigInt(lo) << shift), ends.hi + (BigInt(hi) << shift)};
  }
  bool isAtLeast = ends.lo == (relation == Relation::Less ? -1 : 0);
  if (!isAtLeast && ends.hi != 0)
    return std::nullopt;
  AllZero found{.isNegated = !isAtLeast && relation == Relation::Less};
  for (const Term &term : difference.terms)
    if (auto [lo, hi] = builder.rangeOf(term.digit); lo < hi)
      found.digits.push_back(isAtLeast ? term.digit - lo : -1 * term.digit + hi);
  return found;
}

} // namespace lutc
