// Leaves the work of dividing by a public value to the clear. It becomes a product with a public
// reciprocal that is exact over the dividend's range: Granlund and Montgomery, "Division by
// invariant integers using multiplication".
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr unsigned narrowDivisorShare = 6;

Value quotientOf(Builder &builder, Location loc, Binary kind, Value dividend, Value divisor) {
  auto constant = [&](const BigInt &value) { return builder.constant(loc, value); };
  auto withSign = [&](Value value) {
    return builder.select(loc, builder.less(loc, divisor, constant(0)),
                          builder.affine(loc, value, -1, 0), value);
  };
  bool roundsDown =
      kind == Binary::FloorDiv && (rangeOf(dividend).lo < 0 || rangeOf(divisor).lo < 0);
  BigInt most = absRange(rangeOf(dividend)).hi;
  // All divisors beyond the dividend give the same quotient.
  Value size = builder.binary(loc, Binary::Min,
                              builder.assume(withSign(divisor), absRange(rangeOf(divisor))),
                              constant(most + 1));
  unsigned shift = bitLength((roundsDown ? 2 * most + 1 : most) * rangeOf(size).hi);
  // It is just too large, or 0 if the divisor is.
  Value reciprocal =
      builder.sum(loc, {{builder.binary(loc, Binary::Div, constant(powerOfTwo(shift)), size), 1},
                        {builder.less(loc, constant(0), size), 1}});
  Value product = builder.mul(loc, dividend, withSign(reciprocal));
  // Adding a half to the dividend keeps an error of either sign from reaching the next quotient.
  if (roundsDown)
    return builder.shr(loc, builder.sum(loc, {{product, 2}, {reciprocal, 1}}), constant(shift + 1));
  Value floor = builder.shr(loc, product, constant(shift));
  return builder.sum(loc, {{floor, 1}, {builder.less(loc, floor, constant(0)), 1}});
}

Value invert(Builder &builder, Operation *op, Binary kind) {
  Location loc = op->getLoc();
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Value quotient = quotientOf(builder, loc, kind, dividend, divisor);
  if (kind != Binary::Rem)
    return quotient;
  quotient =
      builder.assume(quotient, binaryRange(Binary::Div, rangeOf(dividend), rangeOf(divisor)));
  // The wrap changes nothing, but shows that only the low bits of the product are needed.
  const Range &range = rangeOf(op->getResult(0));
  return builder.wrap(loc,
                      builder.sum(loc, {{dividend, 1}, {builder.mul(loc, quotient, divisor), -1}}),
                      range.lo < 0 ? signedRange(range.bits()) : unsignedRange(range.bits()));
}

} // namespace

void invertDivisors(Rewriter &rewriter) {
  rewriter.sweepForward([&](Operation *op) {
    std::optional<Binary> kind = isa<DivOp, RemOp>(op) ? binaryKindOf(op) : std::nullopt;
    if (!kind || isPublic(op->getOperand(0)) || !isPublic(op->getOperand(1)) ||
        constantOf(op->getOperand(1)))
      return Value();
    // The product grows with the square of the dividend, and long division with both operands.
    if (narrowDivisorShare * rangeOf(op->getOperand(1)).bits() < rangeOf(op->getOperand(0)).bits())
      return Value();
    return invert(rewriter.getBuilder(), op, *kind);
  });
}

} // namespace lutc::lut
