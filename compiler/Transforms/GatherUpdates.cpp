// Moves the condition of an update into what is added: `if c { n += v }` is
// `n += if c { v } else { 0 }`. A loop of those is then one sum, maximum or disjunction.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// `if a < b { b } else { a }` and its mirror image.
Value asExtreme(Builder &builder, SelectOp op) {
  auto less = op.getCondition().getDefiningOp<LessOp>();
  if (!less || !less->hasOneUse())
    return {};
  Value a = less.getLhs(), b = less.getRhs();
  if (op.getIfTrue() == b && op.getIfFalse() == a)
    return builder.binary(op.getLoc(), Binary::Max, a, b);
  if (op.getIfTrue() == a && op.getIfFalse() == b)
    return builder.binary(op.getLoc(), Binary::Min, a, b);
  return {};
}

/// A selection between a value and a function of it.
class Update {
public:
  Update(Builder &builder, SelectOp op, bool changesIfTrue)
      : builder(builder), op(op), loc(op.getLoc()), changesIfTrue(changesIfTrue),
        kept(changesIfTrue ? op.getIfFalse() : op.getIfTrue()) {}

  Value gather() {
    // If more reads the old value, such as the condition, the updates follow one another anyway.
    return kept.hasNUses(2) ? gather(changesIfTrue ? op.getIfTrue() : op.getIfFalse()) : Value();
  }

private:
  Value gather(Value changed) {
    Operation *change = changed.getDefiningOp();
    if (!change->hasOneUse())
      return {};
    if (auto wrap = dyn_cast<WrapOp>(change);
        wrap && wrap.getTargetRange().contains(rangeOf(kept))) {
      Value whole = gather(wrap.getInput());
      return whole ? builder.wrap(wrap.getLoc(), whole, wrap.getTargetRange()) : Value();
    }
    if (!llvm::is_contained(change->getOperands(), kept))
      return {};
    if (auto sum = dyn_cast<SumOp>(change))
      return gatherSum(sum);
    std::optional<Binary> kind = binaryKindOf(change);
    std::optional<BigInt> neutral = kind ? neutralFor(*kind) : std::nullopt;
    if (!kind || !neutral)
      return {};
    Value other = change->getOperand(change->getOperand(0) == kept);
    return builder.binary(change->getLoc(), *kind, kept, gated(other, *neutral));
  }

  std::optional<BigInt> neutralFor(Binary kind) const {
    switch (kind) {
    case Binary::Or:
    case Binary::Xor:
      return 0;
    case Binary::And:
      return rangeOf(kept).lo < 0 ? BigInt(-1) : powerOfTwo(rangeOf(kept).bits()) - 1;
    case Binary::Max:
      return rangeOf(kept).lo;
    case Binary::Min:
      return rangeOf(kept).hi;
    default:
      return std::nullopt;
    }
  }

  Value gatherSum(SumOp sum) {
    SmallVector<Term> others;
    for (auto [index, term] : llvm::enumerate(sum.getTerms()))
      if (term != kept)
        others.push_back({term, sum.getWeight(index)});
      else if (sum.getWeight(index) != 1)
        return {};
    // A weight is free outside the selection, and would need its carries inside.
    Term gain = others.size() == 1 && sum.getConstantValue() == 0
                    ? others[0]
                    : Term{builder.sum(sum.getLoc(), others, sum.getConstantValue()), 1};
    return builder.sum(sum.getLoc(), {{kept, 1}, {gated(gain.value, 0), gain.weight}});
  }

  Value gated(Value value, const BigInt &otherwise) {
    Value condition = op.getCondition(), neutral = builder.constant(loc, otherwise);
    if (isBit(value) && !constantOf(value) && isBit(neutral)) {
      bool isAnd = otherwise == 0;
      return builder.binary(loc, isAnd ? Binary::And : Binary::Or, value,
                            isAnd == changesIfTrue ? condition
                                                   : builder.logicalNot(loc, condition));
    }
    return changesIfTrue ? builder.select(loc, condition, value, neutral)
                         : builder.select(loc, condition, neutral, value);
  }

  Builder &builder;
  SelectOp op;
  Location loc;
  bool changesIfTrue;
  Value kept;
};

} // namespace

void gatherUpdates(Rewriter &rewriter) {
  Builder &builder = rewriter.getBuilder();
  rewriter.sweepForward([&](Operation *op) {
    auto select = dyn_cast<SelectOp>(op);
    if (!select || isPublic(select))
      return Value();
    Value better = asExtreme(builder, select);
    for (bool changesIfTrue : {true, false})
      better = better ? better : Update(builder, select, changesIfTrue).gather();
    return better;
  });
}

} // namespace lutc::lut
