// Gives a long run of one associative operation logarithmic depth, however it was bracketed. Many
// bits are counted instead, since one rotation or one diagram then takes a number of them at once.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// Shorter runs are left to the cones, which may see more in them.
constexpr size_t shortestRun = 8;

bool isAssociative(Operation *op) { return isa<MinOp, MaxOp, AndOp, OrOp, XorOp>(op); }

/// An operation, with those of its kind that only it uses.
struct Run {
  explicit Run(Operation *root) {
    SmallVector<std::pair<Value, unsigned>> pending{{root->getResult(0), 0}};
    while (!pending.empty()) {
      auto [value, below] = pending.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (op != root && (op->getName() != root->getName() || !op->hasOneUse() || isPublic(value))) {
        leaves.push_back(value);
        depth = std::max(depth, below);
      } else {
        pending.append({{op->getOperand(1), below + 1}, {op->getOperand(0), below + 1}});
      }
    }
  }

  SmallVector<Value> leaves;
  unsigned depth = 0;
};

Value tree(Builder &builder, Location loc, Binary kind, ArrayRef<Value> leaves) {
  if (leaves.size() == 1)
    return leaves[0];
  Value left = tree(builder, loc, kind, leaves.take_front(leaves.size() / 2));
  return builder.binary(loc, kind, left,
                        tree(builder, loc, kind, leaves.drop_front(leaves.size() / 2)));
}

bool areManyBits(ArrayRef<Value> leaves) {
  return leaves.size() >= shortestRun && llvm::all_of(leaves, isBit);
}

Value join(Builder &builder, Location loc, Binary kind, SmallVector<Value> leaves) {
  auto known = std::ranges::stable_partition(leaves, std::not_fn(isPublic));
  if (known.size() > 1) {
    Value joined = tree(builder, loc, kind, {known.begin(), known.end()});
    leaves.pop_back_n(known.size());
    leaves.push_back(joined);
  }
  if (!areManyBits(leaves))
    return tree(builder, loc, kind, leaves);
  Value count =
      builder.sum(loc, llvm::map_to_vector(leaves, [](Value bit) { return Term{bit, 1}; }));
  if (kind == Binary::Xor)
    return builder.wrap(loc, count, {0, 1});
  bool needsAll = kind == Binary::And || kind == Binary::Min;
  return builder.less(loc, builder.constant(loc, needsAll ? leaves.size() - 1 : 0), count);
}

/// `min(a, b, c) < d` is `a < d || b < d || c < d`, which selects nothing.
Value distribute(Builder &builder, LessOp less) {
  for (unsigned side : {0, 1}) {
    Operation *extreme = less->getOperand(side).getDefiningOp();
    if (!isa<MinOp, MaxOp>(extreme) || !extreme->hasOneUse() || isPublic(less->getOperand(side)))
      continue;
    Run run(extreme);
    if (llvm::count_if(run.leaves, std::not_fn(isPublic)) < 3)
      continue;
    for (Value &leaf : run.leaves)
      leaf = builder.less(less.getLoc(), side ? less.getLhs() : leaf, side ? leaf : less.getRhs());
    return join(builder, less.getLoc(),
                isa<MinOp>(extreme) == (side == 0) ? Binary::Or : Binary::And, run.leaves);
  }
  return {};
}

} // namespace

void balanceChains(Rewriter &rewriter) {
  Builder &builder = rewriter.getBuilder();
  // The rest of a run that is left as it is.
  auto isInside = [](Operation *op) {
    return op->hasOneUse() && op->user_begin()->getName() == op->getName();
  };
  rewriter.sweepBackward([&](Operation *op) {
    if (auto less = dyn_cast<LessOp>(op))
      return distribute(builder, less);
    std::optional<Binary> kind = isAssociative(op) ? binaryKindOf(op) : std::nullopt;
    if (!kind || isInside(op) || isPublic(op->getResult(0)))
      return Value();
    Run run(op);
    bool isDeep =
        run.leaves.size() >= shortestRun && run.depth > llvm::Log2_64_Ceil(run.leaves.size());
    return isDeep || areManyBits(run.leaves) ? join(builder, op->getLoc(), *kind, run.leaves)
                                             : Value();
  });
}

} // namespace lutc::lut
