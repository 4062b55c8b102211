// The language's operations on numbers. Each folds constants, and follows the rules for steps. The
// caller has checked the operands: they are scalars unless stated.
#pragma once

#include "frontend/Values/Circuit.h"

namespace lutc::frontend {

/// Combines neighbours round by round, so that n items take log2(n) rounds.
template <class Item, class Combine>
Item reduceBalanced(std::vector<Item> items, Combine combine) {
  for (size_t count = items.size(); count > 1; count = (count + 1) / 2)
    for (size_t i = 0; i < count; i += 2)
      items[i / 2] = i + 1 < count ? combine(items[i], items[i + 1]) : items[i];
  return items.front();
}

class Arithmetic {
public:
  Arithmetic(Values &values, Circuit &circuit) : values(values), circuit(circuit) {}

  /// `offset` plus the weighted sum of the terms' units, taken as units of 2^-fraction.
  Value linear(llvm::ArrayRef<Term> terms, BigInt offset, unsigned fraction,
               const Type *shape = nullptr);
  /// The same number at a step that is no coarser.
  Value rescale(const Value &a, unsigned fraction);

  Value add(const Value &a, const Value &b, int sign = 1);
  Value sum(llvm::ArrayRef<Value> terms);
  Value negate(const Value &a) { return linear(Term{a, -1}, 0, a.fraction()); }
  Value multiply(const Value &a, const Value &b);
  Value divide(const Value &a, const Value &b);
  /// The exact quotient, saturated.
  Value quotient(const Value &a, const Value &b, const Type &type);
  /// The operation on the units of `a` and `b`, giving units of 2^-fraction in the shape of `a`.
  Value onUnits(lut::Binary kind, const Value &a, const Value &b, unsigned fraction = 0);
  /// `kind` is `Min` or `Max`.
  Value extreme(lut::Binary kind, const Value &a, const Value &b);
  Value abs(const Value &a);
  Value sign(const Value &a);
  Value shiftLeft(const Value &a, const Value &amount);
  Value popcount(const Value &a);
  /// `a` fits `bits` unsigned bits.
  Value rotateRight(const Value &a, const Value &amount, unsigned bits);

  /// `as`, for a scalar or a decimal.
  Value convert(const Value &a, const Type &type);
  /// For a scalar or a decimal.
  Value saturate(const Value &a, const Type &type);

private:
  /// A scalar of one value, which is a constant if `isConstant`.
  Value single(bool isConstant, const Type *shape, const BigInt &units, unsigned fraction);
  Value scaledQuotient(lut::Binary kind, const Value &a, const Value &b, unsigned fraction);
  Value dropBits(const Value &a, unsigned bits, unsigned fraction);
  Value wrap(const Value &a, const Range &target);
  Value clampUnits(const Value &a, const Range &range);

  Values &values;
  Circuit &circuit;
};

} // namespace lutc::frontend
