// A narrow to R keeps ranges true in a branch that is not taken, and costs a clamp. Its value there
// is usually thrown away, so this replaces it by a free wrap to the narrowest `uN` or `iN` around
// R.
//
// The wrap agrees with the narrow whenever the operand is in R. Otherwise it may leave R, which is
// harmless under two conditions. First, every path from the narrow to a result passes a *guard*: a
// select or pick that provably takes another choice whenever the operand is outside R, on a
// condition that the change does not reach. Each guard then gives what it gave before on every
// input, and keeps its range. Second, the operations between, the *region*, get their ranges
// inferred afresh and are still valid with them.
#include "compiler/Transforms/Implications.h"
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// How much wider a value may become before the clamp is the better bargain.
constexpr unsigned maxExtraBits = 2;
/// A clamp of this many values is one lookup, which can be fused with its neighbours.
constexpr unsigned smallTable = 16;
constexpr size_t startingSteps = 1 << 16, stepsPerOp = 16;

struct Region {
  /// Operands before their users. The narrow is first.
  SmallVector<Operation *> ops;
  /// Where the guards use the region's values.
  SmallVector<OpOperand *> guardedUses;
};

bool isGuarded(OpOperand &use, NarrowOp narrow) {
  Operation *user = use.getOwner();
  unsigned place = use.getOperandNumber();
  if (!isa<SelectOp, PickOp>(user) || place == 0)
    return false;
  unsigned choice = isa<SelectOp>(user) ? 2 - place : place - 1;
  return implies(user->getOperand(0), {choice, choice}, narrow.getInput(), rangeOf(narrow));
}

std::optional<Region> findRegion(NarrowOp narrow, Budget &budget) {
  DenseSet<Operation *> inside{narrow};
  SmallVector<Operation *> pending{narrow};
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val()->getUses()) {
      if (isa<func::ReturnOp>(use.getOwner()) || !budget.spend(1))
        return std::nullopt;
      if (!isGuarded(use, narrow) && inside.insert(use.getOwner()).second)
        pending.push_back(use.getOwner());
    }
  }

  // A would-be guard whose condition the change reaches is inside by now, and so is no guard.
  Region region{.ops = {narrow}};
  DenseMap<Operation *, size_t> awaitedOperands;
  for (size_t next = 0; next < region.ops.size(); ++next) {
    for (OpOperand &use : region.ops[next]->getUses()) {
      Operation *user = use.getOwner();
      if (!inside.contains(user)) {
        region.guardedUses.push_back(&use);
        continue;
      }
      auto [awaited, isNew] = awaitedOperands.try_emplace(user);
      if (isNew)
        awaited->second = llvm::count_if(user->getOperands(), [&](Value operand) {
          return inside.contains(operand.getDefiningOp());
        });
      if (--awaited->second == 0)
        region.ops.push_back(user);
    }
  }
  return region;
}

class NarrowRelaxer {
public:
  explicit NarrowRelaxer(Rewriter &rewriter)
      : rewriter(rewriter), builder(rewriter.getBuilder()),
        budget(startingSteps + stepsPerOp * rewriter.getBody().getOperations().size()) {}

  void relax(NarrowOp narrow) {
    Location loc = narrow.getLoc();
    Value input = narrow.getInput();
    const Range &range = rangeOf(narrow);
    Range window = range.lo < 0 ? signedRange(range.bits()) : unsignedRange(range.bits());
    Value wrapped = builder.wrap(loc, input, window);
    if (window != range) {
      std::optional<Region> region = findRegion(narrow, budget);
      if (region && rebuildRegion(*region, wrapped))
        return;
    }
    // Whatever equals the operand inside the range, and stays inside it, is a valid narrow.
    rewriter.insertBefore(narrow);
    rewriter.replaceByDifferent(narrow,
                                cheapestNarrow(loc, builder.wrap(loc, input, window), range));
    rewriter.removeIfUnused(wrapped);
  }

private:
  Value cheapestNarrow(Location loc, Value value, const Range &range) {
    const Range &from = rangeOf(value);
    if (range.contains(from) || from.size() > smallTable)
      return builder.narrow(loc, value, range);
    std::vector<BigInt> entries;
    for (BigInt each = from.lo; each <= from.hi; ++each)
      entries.push_back(clamp(each, range));
    return builder.lookup(loc, builder.table(loc, entries),
                          builder.affine(loc, value, 1, -from.lo));
  }

  /// Builds a copy of the region on `relaxed` and, if that is valid and not much wider, uses it.
  bool rebuildRegion(const Region &region, Value relaxed) {
    DenseMap<Value, Value> copies{{region.ops.front()->getResult(0), relaxed}};
    SmallVector<Value> built;
    bool valid = llvm::all_of(llvm::drop_begin(region.ops), [&](Operation *op) {
      auto operands = llvm::map_to_vector(
          op->getOperands(), [&](Value operand) { return copies.lookup_or(operand, operand); });
      rewriter.insertBefore(op);
      Value copy = rebuildIfValid(op, operands);
      if (!copy)
        return false;
      built.push_back(copies[op->getResult(0)] = copy);
      return rangeOf(copy).bits() <= rangeOf(op->getResult(0)).bits() + maxExtraBits;
    });
    if (valid) {
      for (OpOperand *use : region.guardedUses)
        use->set(copies.at(use->get()));
      for (Operation *op : region.ops)
        rewriter.removeIfUnused(op->getResult(0));
    }
    for (Value copy : built)
      rewriter.removeIfUnused(copy);
    return valid;
  }

  Value rebuildIfValid(Operation *op, ArrayRef<Value> operands) {
    if (auto lookup = dyn_cast<LookupOp>(op))
      return paddedLookup(lookup, operands[0]);
    const Range &first = rangeOf(operands.front()), &last = rangeOf(operands.back());
    if ((isa<ShlOp, ShrOp, PopcountOp>(op) && last.lo < 0) ||
        (isa<ShlOp>(op) && last.hi > rangeOf(op->getOperand(1)).hi + maxExtraBits) ||
        (isa<SelectOp>(op) && !Range{0, 1}.contains(first)) ||
        (isa<PickOp>(op) && !Range{0, operands.size() - 2}.contains(first)))
      return {};
    return builder.rebuild(op, operands);
  }

  /// Repeats the first and last entries that could be read before, to cover a wider index.
  Value paddedLookup(LookupOp lookup, Value index) {
    const Range &before = rangeOf(lookup.getIndex()), &after = rangeOf(index);
    if (before.contains(after))
      return builder.rebuild(lookup, index);
    BigInt first = std::min(after.lo, BigInt(0)), size = after.hi - first + 1;
    if (size > powerOfTwo(before.bits()))
      return {};
    TableOp &padded =
        paddedTables[{lookup.getTableAttr(), lookup.getIndex().getType(), index.getType()}];
    if (!padded) {
      TableOp table = tableOf(lookup, rewriter.getSymbols());
      std::vector<BigInt> entries;
      for (BigInt each = first; each <= after.hi; ++each)
        entries.push_back(table.entry(clamp(each, before).get_ui()));
      padded = builder.table(table.getLoc(), entries);
    }
    return builder.lookup(lookup.getLoc(), padded,
                          builder.affine(lookup.getLoc(), index, 1, -first));
  }

  Rewriter &rewriter;
  Builder &builder;
  Budget budget;
  DenseMap<std::tuple<Attribute, Type, Type>, TableOp> paddedTables;
};

} // namespace

void relaxNarrows(Rewriter &rewriter) {
  NarrowRelaxer relaxer(rewriter);
  // Backward, because an inner branch's condition is about the outer branch's narrow.
  rewriter.sweepBackward([&](Operation *op) {
    // In the clear a clamp is free.
    if (auto narrow = dyn_cast<NarrowOp>(op); narrow && !isPublic(narrow))
      relaxer.relax(narrow);
    return Value();
  });
}

} // namespace lutc::lut
