// Intervals forget that operands are related: for them `x - (x & 3)` can be negative. Where a value
// depends on few combinations of earlier ones, this finds its range by trying them all.
#include "compiler/Transforms/Cone.h"
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr size_t maxCombinations = 256;
constexpr size_t startingSteps = 1 << 20, stepsPerOp = 16;

/// Whether inference alone finds all that enumeration would.
bool isInferredExactly(const Cone &cone) {
  return cone.ops.size() == 1 && !isa<RemOp, AndOp, OrOp, XorOp, PopcountOp>(cone.root()) &&
         cone.leaves.size() == size_t(llvm::count_if(cone.root()->getOperands(), [](Value operand) {
           return !rangeOf(operand).isSingle();
         }));
}

Range enumerateRange(const Cone &cone, const SymbolTable &symbols) {
  std::optional<Range> range;
  for (const std::optional<BigInt> &value : tabulate(cone, symbols))
    if (value && !(range && range->contains(*value)))
      range = range ? hull(*range, {*value, *value}) : Range{*value, *value};
  return range.value_or(rangeOf(cone.root()->getResult(0)));
}

} // namespace

void tightenRanges(Rewriter &rewriter) {
  ConeFinder finder({.combinations = maxCombinations, .combinationsOfOneLeaf = maxCombinations});
  Budget budget(startingSteps);
  rewriter.sweepForward([&](Operation *op) {
    budget.earn(stepsPerOp);
    SmallVector<Cone, 2> cones = finder.candidates(op);
    if (cones.empty())
      return Value();
    // Fewer leaves, and then more operations, leave less that is wrongly taken as independent.
    const Cone &best = *std::ranges::max_element(cones, {}, [](const Cone &cone) {
      return std::pair(-int(cone.leaves.size()), cone.ops.size());
    });
    finder.keep(best);
    if (isInferredExactly(best) || !budget.spend(best.stepsToTabulate()))
      return Value();
    return rewriter.getBuilder().assume(op->getResult(0),
                                        enumerateRange(best, rewriter.getSymbols()));
  });
}

} // namespace lutc::lut
