// Comparisons of digits.
#include "compiler/Rules/Compare/Extreme.h"

namespace lutc {
namespace {

/// 1 if all these digits, none of them negative, are 0.
Digit allZero(RuleBuilder &builder, llvm::SmallVector<Digit> digits) {
  // A sum from 0 to the selector's size itself still has a negacyclic test for zero.
  int capacity = builder.zone.selectorSize();
  for (size_t next = 0;;) {
    size_t first = next;
    for (int total = 0;
         next < digits.size() && (total += builder.rangeOf(digits[next]).hi) <= capacity;)
      ++next;
    assert(next > first || digits.empty());
    Digit sum = builder.sum(llvm::ArrayRef(digits).slice(first, next - first));
    Digit isZero = builder.map(sum, [](int value) { return value == 0; });
    if (next == digits.size())
      return isZero;
    digits.push_back(-1 * isZero + 1);
  }
}

} // namespace

Digit isNegative(RuleBuilder &builder, const Integer &value) {
  Integer sign = normalize(builder, shiftRight(builder, value, value.range.bits()));
  return -1 * upper(builder, sign, 0);
}

static Digit equalByLookups(RuleBuilder &builder, const Integer &a, const Integer &b) {
  int size = builder.zone.selectorSize();
  auto differenceOf = [](Interval x, Interval y) { return Interval{x.lo - y.hi, x.hi - y.lo}; };
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    Interval difference = differenceOf(ranges[0], ranges[1]);
    return !difference.contains(0) || (difference.lo > -size && difference.hi < size);
  };
  Integer left = normalize(builder, a), right = normalize(builder, b);
  // Against a constant, a single bit is its own test, and joining bits would only lose that.
  bool testsBits = (a.range.isSingle() || b.range.isSingle()) &&
                   llvm::all_of((a.range.isSingle() ? right : left).terms,
                                [&](const Term &term) { return builder.sizeOf(term.digit) <= 2; });
  llvm::SmallVector<Digit> mismatches;
  for (const DigitColumn &column :
       align(builder, {&left, &right}, {.fits = fits, .joinBits = testsBits ? 1 : allBits})) {
    Digit difference = builder.sum({column.digits[0], -1 * column.digits[1]});
    Interval range = builder.rangeOf(difference);
    if (!range.contains(0))
      return Digit::constant(0);
    if ((range.lo == 0 || range.hi == 0) && range.size() <= std::max(size / 2, 2))
      mismatches.push_back(range.lo == 0 ? difference : -1 * difference);
    else
      mismatches.push_back(builder.map(difference, [](int value) { return value != 0; }));
  }
  return allZero(builder, mismatches);
}

/// The digits of a difference are never made. Only its carries are, each from a selector that uses
/// its padding bit.
static std::optional<Digit> compareByLookups(RuleBuilder &builder, Relation relation,
                                             const Integer &a, const Integer &b) {
  if (std::optional<AllZero> extreme = asAllZero(builder, relation, a, b))
    return extreme->answer(allZero(builder, extreme->digits));
  return relation == Relation::Less ? isNegative(builder, subtract(builder, a, b))
                                    : equalByLookups(builder, a, b);
}

const Rule compareLookups{.build = compareByLookups};

} // namespace lutc
