#include "frontend/Values/Arithmetic.h"

#include <mlir/IR/OperationSupport.h>

namespace lutc::frontend {

using lut::Binary;

namespace {

/// Whether both are the same sum, as in `(a - b) * (a - b)`.
bool areEqualSums(mlir::Value a, mlir::Value b) {
  auto first = a.getDefiningOp<lut::SumOp>(), second = b.getDefiningOp<lut::SumOp>();
  return first && second &&
         mlir::OperationEquivalence::isEquivalentTo(first, second,
                                                    mlir::OperationEquivalence::IgnoreLocations);
}

} // namespace

Value Arithmetic::single(bool isConstant, const Type *shape, const BigInt &units,
                         unsigned fraction) {
  if (!isConstant)
    return values.known(shape, units, fraction);
  return shape->kind == Type::Kind::Bool ? values.boolean(units != 0)
                                         : values.constant(units, fraction);
}

Value Arithmetic::linear(llvm::ArrayRef<Term> terms, BigInt offset, unsigned fraction,
                         const Type *shape) {
  // Waiting takes far more memory for each term than the IR does.
  constexpr unsigned longestPendingSum = 1 << 18;
  shape = shape ? shape : values.types.numberShape();
  bool isConstant = true;
  PendingSum sum{.span = values.context.visible(values.context.site), .size = 0};
  Range range;
  BigInt innerOffset;
  for (const auto &[value, weight] : terms) {
    const Scalar &scalar = value.scalar();
    isConstant &= scalar.isConstant;
    if (scalar.range.isSingle() || weight == 0) {
      offset += weight * scalar.range.lo;
      continue;
    }
    range.lo += weight * (weight > 0 ? scalar.range.lo : scalar.range.hi);
    range.hi += weight * (weight > 0 ? scalar.range.hi : scalar.range.lo);
    const auto *inner = std::get_if<PendingSum>(&scalar.source);
    sum.size = std::min(longestPendingSum, sum.size + (inner ? inner->size : 1));
    // Absorbing a sum of one term keeps `acc += w * x` to one node, and a counter to none.
    if (inner && inner->terms.size() == 1) {
      sum.terms.push_back({inner->terms[0].value, weight * inner->terms[0].weight});
      innerOffset += weight * inner->offset;
    } else {
      sum.terms.push_back({value, weight});
    }
  }
  if (sum.terms.empty())
    return single(isConstant, shape, offset, fraction);
  range.lo += offset;
  range.hi += offset;
  sum.offset = offset + innerOffset;
  bool isLong = sum.size == longestPendingSum;
  Value result = new Scalar(shape, std::move(range), fraction);
  result.scalar().source = std::move(sum);
  if (isLong)
    circuit.emit(result);
  return result;
}

Value Arithmetic::rescale(const Value &a, unsigned fraction) {
  if (a.fraction() == fraction)
    return a;
  return linear(Term{a, powerOfTwo(fraction - a.fraction())}, 0, fraction);
}

Value Arithmetic::add(const Value &a, const Value &b, int sign) {
  if (a.isConstant() && b.isConstant() && a.fraction() == b.fraction())
    return values.constant(a.range().lo + sign * b.range().lo, a.fraction());
  unsigned fraction = std::max(a.fraction(), b.fraction());
  auto total = [&](const Value &left, const Value &right) {
    return linear({{left, powerOfTwo(fraction - a.fraction())},
                   {right, sign * powerOfTwo(fraction - b.fraction())}},
                  0, fraction);
  };
  Value result = total(a, b);
  std::optional<lut::Relations::Bound> bound = sign < 0 && !b.range().isSingle()
                                                   ? circuit.boundOfDifference(result, a, b)
                                                   : circuit.boundOf(result);
  if (!bound)
    return result;
  if (bound->range.isSingle())
    return values.known(result.shape(), bound->range.lo, fraction);
  if (circuit.depth() == 0)
    return circuit.adopt(circuit.emit(result), result.shape(), fraction, bound->range);
  // The sum is narrowed as a whole, so narrowing its terms as well would be wasted.
  return values.narrowed(bound->isAssumed ? total(rootOf(a), rootOf(b)) : result,
                         std::move(bound->range));
}

Value Arithmetic::sum(llvm::ArrayRef<Value> terms) {
  unsigned fraction = 0;
  for (const Value &term : terms)
    fraction = std::max(fraction, term.fraction());
  std::vector<Term> weighted;
  weighted.reserve(terms.size());
  for (const Value &term : terms)
    weighted.push_back({term, powerOfTwo(fraction - term.fraction())});
  return linear(weighted, 0, fraction);
}

Value Arithmetic::multiply(const Value &a, const Value &b) {
  unsigned fraction = a.fraction() + b.fraction();
  if (a.range().isSingle() != b.range().isSingle())
    return linear(a.range().isSingle() ? Term{b, a.range().lo} : Term{a, b.range().lo}, 0,
                  fraction);
  bool isSquare = !a.range().isSingle() && rootOf(a) == rootOf(b);
  if (!a.range().isSingle() && !isSquare) {
    mlir::Value first = circuit.emit(a);
    isSquare = areEqualSums(first, circuit.emit(b));
  }
  return onUnits(Binary::Mul, a, isSquare ? a : b, fraction);
}

Value Arithmetic::onUnits(Binary kind, const Value &a, const Value &b, unsigned fraction) {
  if (a.range().isSingle() && b.range().isSingle())
    return single(a.isConstant() && b.isConstant(), a.shape(),
                  lut::evaluate(kind, a.range().lo, b.range().lo), fraction);
  mlir::Value left = circuit.emit(a), right = circuit.emit(b);
  return circuit.adopt(circuit.builder.binary(circuit.here(), kind, left, right), a.shape(),
                       fraction);
}

Value Arithmetic::scaledQuotient(Binary kind, const Value &a, const Value &b, unsigned fraction) {
  int shift = static_cast<int>(fraction + b.fraction()) - static_cast<int>(a.fraction());
  // Only a quotient that rounds down is ever coarser than its dividend. Scaling the divisor instead
  // would lose the gap around zero in its range.
  if (shift < 0)
    return dropBits(onUnits(kind, a, b), -shift, fraction);
  BigInt up = powerOfTwo(shift);
  Value divisor = b;
  if (divisor.isConstant()) {
    BigInt common = gcd(up, divisor.range().lo);
    up /= common;
    divisor = values.constant(divisor.range().lo / common);
  }
  return onUnits(kind, up == 1 ? a : linear(Term{a, up}, 0, 0), divisor, fraction);
}

Value Arithmetic::divide(const Value &a, const Value &b) {
  return scaledQuotient(Binary::Div, a, b, std::max(a.fraction(), b.fraction()));
}

Value Arithmetic::quotient(const Value &a, const Value &b, const Type &type) {
  // Rounding down at half the step loses nothing that rounding to the nearest step needs.
  Value result = saturate(scaledQuotient(Binary::FloorDiv, a, b, type.fraction + 1), type);
  if (type.range.contains(0) || !b.range().contains(0))
    return result;
  Value zero = values.constant(0);
  Value isDefined = linear(Term{onUnits(Binary::Equal, b, zero), -1}, 1, 0);
  return multiply(result, isDefined);
}

Value Arithmetic::extreme(Binary kind, const Value &a, const Value &b) {
  unsigned fraction = std::max(a.fraction(), b.fraction());
  return onUnits(kind, rescale(a, fraction), rescale(b, fraction), fraction);
}

Value Arithmetic::abs(const Value &a) {
  if (a.range().lo >= 0 || a.range().hi <= 0)
    return linear(Term{a, a.range().lo >= 0 ? 1 : -1}, 0, a.fraction());
  lut::Builder &builder = circuit.builder;
  mlir::Location here = circuit.here();
  mlir::Value x = circuit.emit(a);
  mlir::Value isNegative = builder.less(here, x, builder.constant(here, 0));
  mlir::Value size = builder.select(here, isNegative, builder.affine(here, x, -1, 0), x);
  return circuit.adopt(builder.assume(size, lut::absRange(lut::rangeOf(x))), a.shape(),
                       a.fraction());
}

Value Arithmetic::sign(const Value &a) {
  Value zero = values.constant(0);
  Value isPositive = onUnits(Binary::Less, zero, a);
  return add(isPositive, onUnits(Binary::Less, a, zero), -1);
}

Value Arithmetic::shiftLeft(const Value &a, const Value &amount) {
  if (amount.isConstant() && !a.range().isSingle())
    return linear(Term{a, powerOfTwo(amount.range().lo.get_ui())}, 0, 0);
  return onUnits(Binary::Shl, a, amount);
}

Value Arithmetic::popcount(const Value &a) {
  if (a.range().isSingle())
    return single(a.isConstant(), a.shape(), lut::popcount(a.range().lo), 0);
  return circuit.adopt(circuit.builder.popcount(circuit.here(), circuit.emit(a)), a.shape(), 0);
}

Value Arithmetic::rotateRight(const Value &a, const Value &amount, unsigned bits) {
  Value turn = wrap(amount, {0, bits - 1});
  if (!turn.isConstant()) {
    Value twice = linear(Term{a, powerOfTwo(bits) + 1}, 0, 0);
    return wrap(onUnits(Binary::Shr, twice, turn), lut::unsignedRange(bits));
  }
  unsigned low = turn.range().lo.get_ui();
  return linear(
      {{dropBits(a, low, 0), 1}, {wrap(a, lut::unsignedRange(low)), powerOfTwo(bits - low)}}, 0, 0);
}

Value Arithmetic::dropBits(const Value &a, unsigned bits, unsigned fraction) {
  return onUnits(Binary::Shr, a, values.constant(bits), fraction);
}

Value Arithmetic::wrap(const Value &a, const Range &target) {
  BigInt shift = lut::wrap(a.range().lo, target) - a.range().lo;
  if (a.range().hi + shift <= target.hi)
    return shift == 0 && !a.scalar().looksDecimal ? a : linear(Term{a, 1}, shift, a.fraction());
  // The result's range does not depend on the operand's, so a narrowing would be wasted.
  mlir::Value wrapped = circuit.builder.wrap(circuit.here(), circuit.emit(rootOf(a)), target);
  return circuit.adopt(wrapped, a.shape(), a.fraction());
}

Value Arithmetic::clampUnits(const Value &a, const Range &range) {
  Value result = onUnits(Binary::Max, a, values.constant(range.lo), a.fraction());
  return onUnits(Binary::Min, result, values.constant(range.hi), a.fraction());
}

Value Arithmetic::convert(const Value &a, const Type &type) {
  if (a.isDecimal())
    return values.constant(lut::wrap(unitsBelow(a.decimal().value, type.fraction), type.range),
                           type.fraction);
  Value number = a.isNumber() ? a : linear(Term{a, 1}, 0, 0);
  return wrap(a.fraction() > type.fraction
                  ? dropBits(number, a.fraction() - type.fraction, type.fraction)
                  : rescale(number, type.fraction),
              type.range);
}

Value Arithmetic::saturate(const Value &a, const Type &type) {
  if (a.isConstant())
    return values.constant(lut::clamp(nearestUnits(rationalOf(a), type.fraction), type.range),
                           type.fraction);
  if (a.fraction() <= type.fraction) {
    Value exact = rescale(a, type.fraction);
    return type.range.contains(exact.range()) ? exact : clampUnits(exact, type.range);
  }
  unsigned extra = a.fraction() - type.fraction;
  Value raised = linear(Term{a, 1}, powerOfTwo(extra - 1), a.fraction());
  return clampUnits(dropBits(raised, extra, type.fraction), type.range);
}

} // namespace lutc::frontend
