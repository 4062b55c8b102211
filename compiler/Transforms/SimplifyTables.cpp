// Looks at the entries that each lookup can reach. If they are affine the lookup becomes a sum.
// Otherwise the table ends at the last of them, so that tables which agree that far are shared.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

bool isAffine(TableOp table, size_t first, size_t last) {
  for (size_t index = first; index + 2 <= last; ++index)
    if (table.entry(index) + table.entry(index + 2) != 2 * table.entry(index + 1))
      return false;
  return true;
}

TableOp trim(Builder &builder, TableOp table, size_t size) {
  std::vector<BigInt> entries;
  for (size_t index : llvm::seq(size))
    entries.push_back(table.entry(index));
  return builder.table(table.getLoc(), entries);
}

} // namespace

void simplifyTables(Rewriter &rewriter) {
  Builder &builder = rewriter.getBuilder();
  // By table and index type; null if affine.
  DenseMap<std::pair<TableOp, Type>, TableOp> trimmed;
  // Many lookups with different ranges would otherwise each copy one large table.
  Budget copiedEntries(1 << 20);
  rewriter.sweepForward([&](Operation *op) {
    auto lookup = dyn_cast<LookupOp>(op);
    if (!lookup)
      return Value();
    TableOp table = tableOf(lookup, rewriter.getSymbols());
    Value index = lookup.getIndex();
    size_t first = rangeOf(index).lo.get_ui(), last = rangeOf(index).hi.get_ui();
    auto [known, isNew] = trimmed.try_emplace({table, index.getType()});
    if (isNew && !isAffine(table, first, last))
      known->second = copiedEntries.spend(last + 1) ? trim(builder, table, last + 1) : table;
    if (known->second)
      return builder.lookup(op->getLoc(), known->second, index);
    BigInt slope = table.entry(std::min(first + 1, last)) - table.entry(first);
    return builder.affine(op->getLoc(), index, slope, table.entry(first) - slope * first);
  });
}

} // namespace lutc::lut
