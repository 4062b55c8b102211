// Replaces operations by shifts, wraps and sums, which need few bootstraps or none, and gives the
// many ways to write an operation on bits one form.
#include "compiler/Transforms/Sweeps.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace lutc::lut {
namespace {

/// Any function of one operand with two values is affine.
Value throughTwoPoints(Rewriter &rewriter, Operation *op) {
  auto varying = llvm::make_filter_range(op->getOperands(),
                                         [](Value value) { return !rangeOf(value).isSingle(); });
  if (isa<SumOp, NarrowOp, ReadOp>(op) || !llvm::hasSingleElement(varying))
    return {};
  Value operand = *varying.begin();
  if (rangeOf(operand).size() != 2)
    return {};
  auto valueAt = [&](BigInt Range::*end) {
    auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value value) { return &(rangeOf(value).*end); });
    return evaluate(op, operands, rewriter.getSymbols());
  };
  BigInt first = valueAt(&Range::lo), slope = valueAt(&Range::hi) - first;
  return rewriter.getBuilder().affine(op->getLoc(), operand, slope,
                                      first - slope * rangeOf(operand).lo);
}

Value reduceAnd(Builder &builder, AndOp op) {
  Value value = op.getLhs(), mask = op.getRhs();
  if (constantOf(value))
    std::swap(value, mask);
  std::optional<BigInt> ones = constantOf(mask);
  return ones && exactLog2(*ones + 1) ? builder.wrap(op.getLoc(), value, {0, *ones}) : Value();
}

/// k, if the value is the constant 2^k or -2^k.
std::optional<unsigned> log2OfSize(Value value) {
  std::optional<BigInt> constant = constantOf(value);
  return constant ? exactLog2(abs(*constant)) : std::nullopt;
}

/// 1 or -1 if the value never has the other sign, else 0.
int signOf(Value value) { return rangeOf(value).lo >= 0 ? 1 : rangeOf(value).hi <= 0 ? -1 : 0; }

Value reduceDiv(Builder &builder, DivOp op) {
  std::optional<unsigned> bits = log2OfSize(op.getRhs());
  int divisorSign = signOf(op.getRhs());
  // Truncation is rounding down on the sizes. Rounding down needs only a positive divisor.
  int flip = op.getFloor() ? divisorSign : signOf(op.getLhs());
  if (!bits || flip == 0)
    return {};
  Location loc = op.getLoc();
  Value shifted =
      builder.shr(loc, builder.affine(loc, op.getLhs(), flip, 0), builder.constant(loc, *bits));
  return builder.affine(loc, shifted, flip * divisorSign, 0);
}

Value reduceRem(Builder &builder, RemOp op) {
  std::optional<unsigned> bits = log2OfSize(op.getRhs());
  int sign = signOf(op.getLhs());
  if (!bits || sign == 0)
    return {};
  return builder.wrap(op.getLoc(), op.getLhs(), scaleRange(unsignedRange(*bits), sign));
}

Value reduceSelect(Builder &builder, SelectOp op) {
  Location loc = op.getLoc();
  Value condition = op.getCondition(), ifTrue = op.getIfTrue(), ifFalse = op.getIfFalse();
  if (isBit(ifTrue) && isBit(ifFalse)) {
    if (std::optional<BigInt> known = constantOf(ifFalse))
      return *known == 0 ? builder.bitAnd(loc, condition, ifTrue)
                         : builder.bitOr(loc, builder.logicalNot(loc, condition), ifTrue);
    if (std::optional<BigInt> known = constantOf(ifTrue))
      return *known == 1 ? builder.bitOr(loc, condition, ifFalse)
                         : builder.bitAnd(loc, builder.logicalNot(loc, condition), ifFalse);
  }
  auto sum = condition.getDefiningOp<SumOp>();
  if (sum && sum.getNumOperands() == 1 && sum.getWeight(0) == -1 && sum.getConstantValue() == 1 &&
      isBit(sum.getOperand(0)))
    return builder.select(loc, sum.getOperand(0), ifFalse, ifTrue);
  return {};
}

Value onBits(Builder &builder, Operation *op, Binary kind) {
  if (!llvm::all_of(op->getOperands(), isBit))
    return {};
  return builder.binary(op->getLoc(), kind, op->getOperand(0), op->getOperand(1));
}

} // namespace

void reduceStrength(Rewriter &rewriter) {
  Builder &builder = rewriter.getBuilder();
  rewriter.sweepForward([&](Operation *op) {
    if (Value affine = throughTwoPoints(rewriter, op))
      return affine;
    return TypeSwitch<Operation *, Value>(op)
        .Case([&](AndOp masked) { return reduceAnd(builder, masked); })
        .Case([&](DivOp div) { return reduceDiv(builder, div); })
        .Case([&](RemOp rem) { return reduceRem(builder, rem); })
        .Case([&](SelectOp select) { return reduceSelect(builder, select); })
        .Case<MulOp, MinOp>([&](auto) { return onBits(builder, op, Binary::And); })
        .Case([&](MaxOp) { return onBits(builder, op, Binary::Or); })
        .Default([](Operation *) { return Value(); });
  });
}

} // namespace lutc::lut
