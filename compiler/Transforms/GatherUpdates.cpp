// Moves the condition of an update into what is added: `if c { n += v }` is
// `n += if c { v } else { 0 }`. A loop of those is then one sum, maximum or disjunction.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr unsigned mostArms = 32;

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

/// If more reads the old value, such as a condition, the updates follow one another anyway.
bool isOnlyUpdated(Value value) {
  auto isBranch = [](OpOperand &use) {
    return isa<SelectOp>(use.getOwner()) && use.getOperandNumber() > 0;
  };
  return !value.hasNUsesOrMore(mostArms + 1) && llvm::all_of(value.getUses(), [&](OpOperand &use) {
    OpOperand *last = &use;
    if (!isBranch(*last) && last->getOwner()->hasOneUse())
      last = &*last->getOwner()->use_begin();
    if (isa<WrapOp>(last->getOwner()) && last->getOwner()->hasOneUse())
      last = &*last->getOwner()->use_begin();
    return isBranch(*last);
  });
}

/// `if c { n + a } else { n + b }` is `n + if c { a } else { b }`, also inside one wrap.
Value withCommonTerm(Builder &builder, SelectOp op, Value ifTrue, Value ifFalse) {
  if (!ifTrue.hasOneUse() || !ifFalse.hasOneUse())
    return {};
  auto left = ifTrue.getDefiningOp<WrapOp>(), right = ifFalse.getDefiningOp<WrapOp>();
  if (left && right && left.getTargetRange() == right.getTargetRange()) {
    Value whole = withCommonTerm(builder, op, left.getInput(), right.getInput());
    return whole ? builder.wrap(left.getLoc(), whole, left.getTargetRange()) : Value();
  }
  std::array sums{ifTrue.getDefiningOp<SumOp>(), ifFalse.getDefiningOp<SumOp>()};
  if (!sums[0] || !sums[1] || sums[0]->getNumOperands() > mostArms)
    return {};
  for (Value common : sums[0].getTerms()) {
    auto hasItOnce = [&](SumOp sum) {
      auto found = llvm::find(sum.getTerms(), common);
      return found != sum.getTerms().end() && sum.getWeight(found - sum.getTerms().begin()) == 1;
    };
    if (!llvm::all_of(sums, hasItOnce) || !isOnlyUpdated(common))
      continue;
    auto rest = llvm::map_to_vector(sums, [&](SumOp sum) {
      SmallVector<Term> others;
      for (auto [index, term] : llvm::enumerate(sum.getTerms()))
        if (term != common)
          others.push_back({term, sum.getWeight(index)});
      return builder.sum(sum.getLoc(), others, sum.getConstantValue());
    });
    Value gain = builder.select(op.getLoc(), op.getCondition(), rest[0], rest[1]);
    return builder.sum(op.getLoc(), {{common, 1}, {gain, 1}});
  }
  return {};
}

/// A selection between a value and a function of it.
class Update {
public:
  Update(Builder &builder, SelectOp op, bool changesIfTrue)
      : builder(builder), op(op), loc(op.getLoc()), changesIfTrue(changesIfTrue),
        kept(changesIfTrue ? op.getIfFalse() : op.getIfTrue()) {}

  Value gather() {
    return isOnlyUpdated(kept) ? gather(changesIfTrue ? op.getIfTrue() : op.getIfFalse()) : Value();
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
    return better ? better
                  : withCommonTerm(builder, select, select.getIfTrue(), select.getIfFalse());
  });
}

} // namespace lutc::lut
