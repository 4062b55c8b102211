// A backward sweep finds, for each value, the k such that its users need it only modulo 2^k. A
// forward sweep then replaces it by any cheaper value that is congruent: without inner wraps, and
// with smaller weights, constants and table entries. Since k covers all users, nothing is copied.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr unsigned allBits = std::numeric_limits<unsigned>::max();

/// A wrap to k bits stays if its operand has more than 2k bits and this many. Without the limit, a
/// long chain of products would have ranges of exponential length.
constexpr unsigned spareBits = 24;

/// How many low bits of an operand decide the low `bits` bits of its user's result.
unsigned bitsNeededOf(OpOperand &operand, unsigned bits) {
  Operation *op = operand.getOwner();
  unsigned place = operand.getOperandNumber();
  // Work on public values is free already, and a wider public value costs noise.
  if (isPublic(operand.get()))
    return allBits;
  if (auto wrap = dyn_cast<WrapOp>(op)) {
    BigInt size = wrap.getTargetRange().size();
    return bits <= countTwos(size) ? bits : exactLog2(size).value_or(allBits);
  }
  if (bits == allBits)
    return allBits;
  if (auto sum = dyn_cast<SumOp>(op))
    return sum.getWeight(place) == 0 ? 0 : bits - std::min(bits, countTwos(sum.getWeight(place)));
  if (std::optional<unsigned> amount = constantShiftOf(op))
    return std::min<uint64_t>(uint64_t(bits) + *amount, allBits);
  bool keepsLowBits = isa<MulOp, AndOp, OrOp, XorOp>(op) || (isa<ShlOp>(op) && place == 0) ||
                      (isa<SelectOp, PickOp>(op) && place > 0);
  return keepsLowBits ? bits : allBits;
}

class HighBitDropper {
public:
  explicit HighBitDropper(Rewriter &rewriter)
      : rewriter(rewriter), builder(rewriter.getBuilder()) {}

  void run() {
    for (Operation &op : llvm::reverse(rewriter.getBody())) {
      unsigned bits = isa<func::ReturnOp>(op) ? allBits : neededBits.lookup(&op);
      for (OpOperand &operand : op.getOpOperands()) {
        unsigned &needed = neededBits[operand.get().getDefiningOp()];
        needed = std::max(needed, bitsNeededOf(operand, bits));
      }
    }
    rewriter.sweepForward([&](Operation *op) { return visit(op); });
  }

private:
  Value visit(Operation *op) {
    unsigned bits = neededBits.lookup(op);
    Value congruent = bits == allBits ? Value() : cheaperModulo(op, bits);
    if (!congruent && hasChangedOperand.contains(op)) {
      congruent = builder.rebuild(op, SmallVector<Value>(op->getOperands()));
      // A wrap that stays gives exactly what it gave before.
      if (isa<WrapOp>(op))
        return congruent;
    }
    if (congruent) {
      hasChangedOperand.insert_range(op->getUsers());
      rewriter.replaceByDifferent(op, congruent);
    }
    return {};
  }

  Value cheaperModulo(Operation *op, unsigned bits) {
    if (auto wrap = dyn_cast<WrapOp>(op))
      return cheaperWrap(wrap, bits);
    if (auto sum = dyn_cast<SumOp>(op))
      return cheaperSum(sum, bits);
    if (auto lookup = dyn_cast<LookupOp>(op); lookup && rangeOf(lookup).bits() > bits) {
      Range target = unsignedRange(bits);
      return rewriter.mapEntries(lookup, target,
                                 [&](const BigInt &entry) { return wrap(entry, target); });
    }
    if (isa<AndOp, OrOp, XorOp, SelectOp, PickOp>(op))
      return withShorterConstants(op, bits);
    return {};
  }

  Value cheaperWrap(WrapOp wrap, unsigned bits) {
    BigInt size = wrap.getTargetRange().size();
    if (bits > countTwos(size))
      return {};
    // A shared wrap stays, so that its carries are propagated once and not in each user.
    if (wrap->hasOneUse() && isa<SumOp, MulOp, WrapOp>(*wrap->user_begin()) &&
        rangeOf(wrap.getInput()).bits() <= 2 * bits + spareBits)
      return wrap.getInput();
    if (size == powerOfTwo(bits))
      return {};
    return builder.wrap(wrap.getLoc(), wrap.getInput(), unsignedRange(bits));
  }

  Value cheaperSum(SumOp sum, unsigned bits) {
    bool changed = false;
    auto reduce = [&](const BigInt &value, const Range &target) {
      if (bitLength(value) < bits)
        return value;
      BigInt reduced = wrap(value, target);
      if (abs(reduced) >= abs(value))
        return value;
      changed = true;
      return reduced;
    };
    // No weight reaches more bits than the largest coefficient has.
    if (bits > 8 * sum.getCoefficients().getBytesEach())
      return {};
    Range balanced = bits == 0 ? Range{0, 0} : signedRange(bits);
    SmallVector<Term> terms;
    for (auto [index, operand] : llvm::enumerate(sum.getTerms()))
      terms.push_back({operand, reduce(sum.getWeight(index), balanced)});
    BigInt constant = reduce(sum.getConstantValue(), unsignedRange(bits));
    return changed ? builder.sum(sum.getLoc(), terms, constant) : Value();
  }

  Value withShorterConstants(Operation *op, unsigned bits) {
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : llvm::drop_begin(operands, isa<SelectOp, PickOp>(op)))
      if (std::optional<BigInt> value = constantOf(operand); value && bitLength(*value) > bits)
        operand = builder.constant(op->getLoc(), wrap(*value, unsignedRange(bits)));
    return llvm::equal(operands, op->getOperands()) ? Value() : builder.rebuild(op, operands);
  }

  Rewriter &rewriter;
  Builder &builder;
  DenseMap<Operation *, unsigned> neededBits;
  /// These must have their ranges inferred afresh, since the old ones were about other values.
  DenseSet<Operation *> hasChangedOperand;
};

} // namespace

void dropHighBits(Rewriter &rewriter) { HighBitDropper(rewriter).run(); }

} // namespace lutc::lut
