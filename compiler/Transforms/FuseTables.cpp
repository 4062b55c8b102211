// A bootstrap computes any function of a small index, so an expression with few combinations of
// its leaves is one lookup, however many operations it has. A forward sweep chooses a cone for each
// operation; a backward sweep tabulates those that are still needed when it reaches them.
#include "compiler/Transforms/Cone.h"
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// What one bootstrap can read. A larger table is made only in place of another as large.
constexpr size_t smallTable = 16;
constexpr size_t startingSteps = 1 << 23, stepsPerOp = 64;

using Entries = std::vector<std::optional<BigInt>>;

bool needsBootstraps(Operation *op) {
  if (auto wrap = dyn_cast<WrapOp>(op))
    return !exactLog2(wrap.getTargetRange().size());
  return !isa<SumOp>(op) && !constantShiftOf(op);
}

/// The operations with bootstraps that nothing would use once the root is a lookup.
SmallVector<Operation *, 8> savedBy(const Cone &cone) {
  SmallVector<Operation *, 8> unused{cone.root()};
  for (Operation *op : llvm::drop_begin(llvm::reverse(cone.ops)))
    if (llvm::all_of(op->getUsers(),
                     [&](Operation *user) { return llvm::is_contained(unused, user); }))
      unused.push_back(op);
  llvm::erase_if(unused, std::not_fn(needsBootstraps));
  return unused;
}

bool isWorthFusing(const Cone &cone, ArrayRef<Operation *> saved) {
  // A sum can spread a few narrow results over many digits for free; a table cannot.
  unsigned savedBits = 0;
  for (Operation *op : saved)
    savedBits += rangeOf(op->getResult(0)).bits();
  if (bitLength(rangeOf(cone.root()->getResult(0)).size() - 1) > savedBits)
    return false;

  if (cone.combinations > smallTable)
    return saved.size() >= 2 && llvm::any_of(saved, [&](Operation *op) {
             return isa<LookupOp>(op) && rangeOf(op->getOperand(0)).size() >= cone.combinations;
           });
  // Lookups on one index can share a rotation, so a function of a lookup joins them.
  return saved.size() >= 2 || (cone.leaves.size() == 1 && needsBootstraps(cone.root()) &&
                               llvm::any_of(llvm::drop_end(cone.ops), llvm::IsaPred<LookupOp>));
}

auto merit(const Cone &cone) {
  SmallVector<Operation *, 8> saved = savedBy(cone);
  return std::tuple(isWorthFusing(cone, saved), cone.combinations <= smallTable, saved.size(),
                    -int(cone.leaves.size()), -int(cone.combinations), cone.ops.size());
}

/// The table for an index with these weights, unless combinations with different results collide.
std::optional<Entries> arrange(const Entries &results, ArrayRef<size_t> sizes,
                               ArrayRef<size_t> weights) {
  size_t last = 0;
  for (auto [size, weight] : llvm::zip_equal(sizes, weights))
    last += (size - 1) * weight;
  Entries table(last + 1);
  for (auto [combination, result] : llvm::enumerate(results)) {
    size_t index = 0, rest = combination;
    for (auto [size, weight] : llvm::zip_equal(sizes, weights)) {
      index += rest % size * weight;
      rest /= size;
    }
    if (result && table[index] && *table[index] != *result)
      return std::nullopt;
    if (result)
      table[index] = result;
  }
  return table;
}

/// Starts from mixed radix and lowers each weight in turn as far as the function allows, since a
/// smaller index has less noise. The majority of three bits gets the weights 1, 1, 1.
SmallVector<size_t> chooseWeights(const Entries &results, ArrayRef<size_t> sizes) {
  SmallVector<size_t> weights(sizes.size(), 1);
  if (sizes.size() == 1)
    return weights;
  auto separateFrom = [&](size_t first) {
    size_t span = 1;
    for (auto [leaf, size, weight] : llvm::enumerate(sizes, weights)) {
      if (leaf >= first)
        weight = span;
      span += (size - 1) * weight;
    }
  };
  for (size_t leaf : llvm::seq(sizes.size())) {
    for (weights[leaf] = 0;; ++weights[leaf]) {
      separateFrom(leaf + 1);
      if (arrange(results, sizes, weights))
        break;
    }
  }
  return weights;
}

Value emitLookup(Rewriter &rewriter, const Cone &cone) {
  Entries results = tabulate(cone, rewriter.getSymbols());
  auto sizes = llvm::map_to_vector(
      cone.leaves, [](Value leaf) -> size_t { return rangeOf(leaf).size().get_ui(); });
  SmallVector<size_t> weights = chooseWeights(results, sizes);

  SmallVector<Term> terms;
  BigInt offset;
  for (auto [leaf, weight] : llvm::zip_equal(cone.leaves, weights)) {
    terms.push_back({leaf, weight});
    offset -= rangeOf(leaf).lo * weight;
  }
  std::optional<Entries> table = arrange(results, sizes, weights);
  std::vector<BigInt> entries;
  for (const std::optional<BigInt> &entry : *table)
    entries.push_back(entry.value_or(rangeOf(cone.root()->getResult(0)).lo));

  Builder &builder = rewriter.getBuilder();
  Location loc = cone.root()->getLoc();
  return builder.lookup(loc, builder.table(loc, entries), builder.sum(loc, terms, offset));
}

} // namespace

void fuseTables(Rewriter &rewriter) {
  ConeFinder finder({.combinations = smallTable, .combinationsOfOneLeaf = TableOp::maxSize});
  Budget budget(startingSteps);
  rewriter.sweepForward([&](Operation *op) {
    budget.earn(stepsPerOp);
    SmallVector<Cone, 2> cones = finder.candidates(op);
    // A public leaf would take up room in the index, where without fusion it costs almost nothing.
    llvm::erase_if(cones, [](const Cone &cone) { return llvm::any_of(cone.leaves, isPublic); });
    if (!cones.empty())
      finder.keep(*std::ranges::max_element(cones, {}, merit));
    return Value();
  });
  rewriter.sweepBackward([&](Operation *op) {
    std::optional<Cone> cone = finder.keptFor(op);
    if (!cone || !isWorthFusing(*cone, savedBy(*cone)))
      return Value();
    bool affordable = cone->combinations <= smallTable || budget.spend(cone->stepsToTabulate());
    return affordable ? emitLookup(rewriter, *cone) : Value();
  });
}

} // namespace lutc::lut
