// Moves each constant right shift into the operations that only it uses, so that the bits it
// drops are never computed.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// Bounds the recursion, and how often one operation is rebuilt by the shifts that follow it.
constexpr unsigned maxDepth = 16;

class ShiftMover {
public:
  explicit ShiftMover(Rewriter &rewriter) : rewriter(rewriter), builder(rewriter.getBuilder()) {}

  /// `value >> amount` with the shift inside the value's operation, or null if that gains nothing.
  Value moveInto(Value value, unsigned amount, unsigned depth) {
    Operation *op = value.getDefiningOp();
    if (depth == maxDepth)
      return {};
    if (std::optional<unsigned> first = constantShiftOf(op))
      return plainShift(op->getLoc(), op->getOperand(0), *first + amount);
    // An operation with other users would be computed twice, which is free only for a scaling.
    if (auto sum = dyn_cast<SumOp>(op); sum && (op->hasOneUse() || op->getNumOperands() == 1))
      return moveIntoSum(sum, amount);
    if (!op->hasOneUse())
      return {};
    if (auto lookup = dyn_cast<LookupOp>(op))
      return rewriter.mapEntries(lookup, {amount, amount},
                                 [&](const BigInt &entry) { return BigInt(entry >> amount); });
    if (isa<AndOp, OrOp, XorOp, SelectOp, PickOp>(op))
      return moveIntoOperands(op, amount, depth);
    return {};
  }

private:
  Value plainShift(Location loc, Value value, unsigned amount) {
    return builder.shr(loc, value, builder.constant(loc, amount));
  }

  Value moveIntoOperands(Operation *op, unsigned amount, unsigned depth) {
    SmallVector<Value> operands(op->getOperands());
    MutableArrayRef<Value> data = MutableArrayRef(operands).drop_front(isa<SelectOp, PickOp>(op));
    // A shift may cut through digits. Several in place of one pay only if most of the bits go.
    auto needsShift = [](Value value) {
      return !isPublic(value) && !constantShiftOf(value.getDefiningOp());
    };
    if (llvm::count_if(data, needsShift) > 1 && 2 * amount < rangeOf(op->getResult(0)).bits())
      return {};
    for (Value &operand : data) {
      Value moved = moveInto(operand, amount, depth + 1);
      operand = moved ? moved : plainShift(op->getLoc(), operand, amount);
    }
    return builder.rebuild(op, operands);
  }

  /// Cancels the largest power of two that the shift shares with the terms that reach the result.
  Value moveIntoSum(SumOp sum, unsigned amount) {
    SmallVector<Term> terms, high;
    Range low{sum.getConstantValue(), sum.getConstantValue()};
    unsigned common = amount;
    for (auto [index, operand] : llvm::enumerate(sum.getTerms())) {
      const BigInt &weight = terms.emplace_back(Term{operand, sum.getWeight(index)}).weight;
      if (weight == 0 || countTwos(weight) >= amount) {
        high.push_back({operand, weight >> amount});
      } else {
        low = addRange(low, scaleRange(rangeOf(operand), weight));
        common = std::min(common, countTwos(weight));
      }
    }
    if (BigInt carry = low.lo >> amount; carry == low.hi >> amount)
      return builder.sum(sum.getLoc(), high, carry);
    if (common == 0)
      return {};
    for (Term &term : terms)
      term.weight >>= common;
    Value reduced = builder.sum(sum.getLoc(), terms, sum.getConstantValue() >> common);
    return plainShift(sum.getLoc(), reduced, amount - common);
  }

  Rewriter &rewriter;
  Builder &builder;
};

} // namespace

void dropLowBits(Rewriter &rewriter) {
  ShiftMover mover(rewriter);
  rewriter.sweepForward([&](Operation *op) {
    std::optional<unsigned> amount = constantShiftOf(op);
    return amount ? mover.moveInto(op->getOperand(0), *amount, 0) : Value();
  });
}

} // namespace lutc::lut
