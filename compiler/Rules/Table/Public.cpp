// A table whose entries are public.
#include "compiler/Rules/Convert/Bits.h"
#include "compiler/Rules/Table/Table.h"

namespace lutc {
namespace {

/// As if they were encrypted.
std::optional<Integer> pickEntries(RuleBuilder &builder, const Integer &index,
                                   mlir::OperandRange values, const Range &) {
  std::vector<Integer> entries;
  for (mlir::Value value : values)
    entries.push_back(publicValue(builder, value));
  return pick(builder, index, entries);
}

/// As if they were constant, with the polynomials filled in at run time.
std::optional<Integer> readAtRunTime(RuleBuilder &builder, const Integer &index,
                                     mlir::OperandRange values, const Range &range) {
  IndexBits bits(builder, normalize(builder, index));
  if (bits.bits.empty())
    return std::nullopt;
  EntryLayout layout(range, builder.zone.digitBits);
  return fromEntry(layout, readVertically(builder, bits, TableBits(values), layout), range);
}

} // namespace

const Rule publicEntries{.build = pickEntries};
const Rule publicVertical{
    .build = readAtRunTime, .form = ValueForm::Bits, .techniques = {Technique::VerticalPacking}};

} // namespace lutc
