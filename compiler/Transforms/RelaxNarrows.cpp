// A narrow to R keeps ranges true in a branch that is not taken, and costs a clamp. Its value there
// is usually thrown away, so this puts a free wrap in its place, to the least `uN` or `iN` around
// R.
//
// The two differ only when the operand strays outside R. For each later operation, the pass finds
// the strays for which that operation can change too: those of its operands, less those for which
// it is a selection that provably ignores the operand. The operations with any strays left are the
// *region*. All others give what they gave before on every input, and so keep their ranges. The
// wrap is used if the region holds no result, and is still valid with its ranges inferred afresh.
#include "compiler/Transforms/Implications.h"
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// How much wider a value may become before the clamp is the better bargain.
constexpr unsigned maxExtraBits = 2;
/// A clamp of this many values is one lookup, which can be fused with its neighbours.
constexpr unsigned smallTable = 16;
constexpr size_t startingSteps = 1 << 16, stepsPerOp = 16, stepsPerNarrow = 64;

struct Region {
  /// Operands before their users. The narrow is first.
  SmallVector<Operation *> ops;
  /// Where operations outside the region use its values, or rather ignore them.
  SmallVector<OpOperand *> exits;
};

/// What the user's first operand must be for this other one to matter. The first itself always
/// matters, so where the change reaches it, the change passes on.
std::optional<Assumption> conditionOf(OpOperand &use) {
  Operation *user = use.getOwner();
  unsigned place = use.getOperandNumber();
  bool isLogic = isa<AndOp, OrOp>(user) && llvm::all_of(user->getOperands(), isBit);
  if (place == 0 || !(isLogic || isa<SelectOp, PickOp>(user)))
    return std::nullopt;
  unsigned choice = isLogic ? isa<AndOp>(user) : isa<SelectOp>(user) ? 2 - place : place - 1;
  return Assumption{user->getOperand(0), {choice, choice}};
}

/// `1 | x` ignores x only while x stays a bit.
bool breaksLogic(Operation *user, Value newOperand) {
  return isa<OrOp>(user) && llvm::all_of(user->getOperands(), isBit) && !isBit(newOperand);
}

/// The operand's values below and above the narrow's range, unless they are shown never to occur.
SmallVector<Range, 2> straysOf(NarrowOp narrow) {
  const Range &from = rangeOf(narrow.getInput()), &to = rangeOf(narrow);
  SmallVector<Range, 2> sides{{from.lo, to.lo - 1}, {to.hi + 1, from.hi}};
  llvm::erase_if(sides, [&](const Range &side) {
    return side.lo > side.hi || !boundUnder({narrow.getInput(), side}, {narrow, to});
  });
  return sides;
}

/// Adds the operations that strays on one side can change. Fails if they can change a result.
bool followStrays(NarrowOp narrow, const Range &side, DenseSet<Operation *> &inside,
                  Budget &budget) {
  DenseMap<Operation *, Range> strays{{narrow, side}};
  SmallVector<Operation *> pending{narrow};
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    inside.insert(op);
    for (OpOperand &use : op->getUses()) {
      if (isa<func::ReturnOp>(use.getOwner()) || !budget.spend(1))
        return false;
      std::optional<Range> passed = strays.at(op);
      if (std::optional<Assumption> condition = conditionOf(use))
        passed = boundUnder({narrow.getInput(), *passed}, *condition);
      if (!passed)
        continue;
      auto [known, isNew] = strays.try_emplace(use.getOwner(), *passed);
      if (isNew || !known->second.contains(*passed))
        pending.push_back(use.getOwner());
      known->second = hull(known->second, *passed);
    }
  }
  return true;
}

std::optional<Region> findRegion(NarrowOp narrow, ArrayRef<Range> sides, Budget &budget) {
  DenseSet<Operation *> inside;
  for (const Range &side : sides)
    if (!followStrays(narrow, side, inside, budget))
      return std::nullopt;

  Region region{.ops = {narrow}};
  DenseMap<Operation *, size_t> awaitedOperands;
  for (size_t next = 0; next < region.ops.size(); ++next) {
    for (OpOperand &use : region.ops[next]->getUses()) {
      Operation *user = use.getOwner();
      if (!inside.contains(user)) {
        region.exits.push_back(&use);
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
    budget.earn(stepsPerNarrow);
    Location loc = narrow.getLoc();
    Value input = narrow.getInput();
    const Range &range = rangeOf(narrow);
    SmallVector<Range, 2> sides = straysOf(narrow);
    if (sides.empty()) {
      rewriter.replace(narrow, input);
      return;
    }
    Range window = range.lo < 0 ? signedRange(range.bits()) : unsignedRange(range.bits());
    Value wrapped = builder.wrap(loc, input, window);
    if (window != range) {
      std::optional<Region> region = findRegion(narrow, sides, budget);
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
    valid = valid && llvm::none_of(region.exits, [&](OpOperand *use) {
              return breaksLogic(use->getOwner(), copies.at(use->get()));
            });
    if (valid) {
      for (OpOperand *use : region.exits)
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
    if (auto read = dyn_cast<ReadOp>(op))
      for (auto [index, length] : llvm::zip(operands, read.getLengths()))
        if (!Range{0, length - 1}.contains(rangeOf(index)))
          return {};
    if (breaksLogic(op, operands.back()) || (isa<ShlOp, ShrOp, PopcountOp>(op) && last.lo < 0) ||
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
  // Backward, because an inner branch's condition may be about the outer branch's narrow.
  rewriter.sweepBackward([&](Operation *op) {
    // In the clear a clamp is free.
    if (auto narrow = dyn_cast<NarrowOp>(op); narrow && !isPublic(narrow))
      relaxer.relax(narrow);
    return Value();
  });
}

} // namespace lutc::lut
