// A function of a sum, such as its size or an activation, is read where the sum is added up.
#include "compiler/Rules/Convert/Bits.h"
#include "compiler/Rules/Table/Table.h"

namespace lutc {

constexpr unsigned mostBits = 24;

/// Its value at each index of the tally, which this finds if it is not yet known.
static std::optional<std::vector<int64_t>> valuesOf(RuleBuilder &builder, const Integer &value,
                                                    std::optional<NodeId> &tally) {
  if (value.isWide() || value.validBits != allBits || bitLength(value.constant) > mostBits)
    return std::nullopt;
  std::vector<int64_t> values;
  int64_t constant = value.constant.get_si();
  for (auto [digit, shift] : value.terms) {
    auto found = builder.overTally(digit);
    if (found && !tally)
      tally = found->first;
    if (shift > mostBits || (found ? found->first != tally : !digit.isConstant()))
      return std::nullopt;
    if (!found) {
      constant += int64_t(digit.offset) << shift;
      continue;
    }
    values.resize(found->second.size());
    for (auto [total, part] : llvm::zip(values, found->second))
      total += int64_t(part) << shift;
  }
  for (int64_t &total : values)
    total += constant;
  return values.empty() ? std::nullopt : std::optional(values);
}

std::optional<Integer> tryOverTally(RuleBuilder &builder, llvm::ArrayRef<Integer> operands,
                                    const Range &range, IntegerFunction function) {
  std::optional<NodeId> tally;
  llvm::SmallVector<std::vector<int64_t>, 3> columns;
  for (const Integer &operand : operands) {
    auto values =
        operand.range.isSingle() ? std::vector<int64_t>() : valuesOf(builder, operand, tally);
    if (!values)
      return std::nullopt;
    columns.push_back(std::move(*values));
  }
  if (!tally || range.bits() > mostBits)
    return std::nullopt;
  TallyParts parts = builder.partsOfTally(*tally);
  EntryLayout layout(range, builder.zone.digitBits);
  size_t passes = llvm::divideCeil(layout.parts.size(), parts.capacity / parts.size);
  if (passes * (parts.turns.size() + parts.distances.size()) >
      nodesWorthABit * llvm::Log2_32_Ceil(parts.size))
    return std::nullopt;

  builder.spend(8 * size_t(parts.size));
  std::vector<int32_t> entries(parts.size);
  llvm::SmallVector<BigInt, 3> arguments(operands.size());
  for (auto [index, entry] : llvm::enumerate(entries)) {
    // An index that leaves some range never occurs.
    for (auto [argument, operand, column] : llvm::zip(arguments, operands, columns))
      argument = column.empty() ? operand.range.lo : lut::clamp(column[index], operand.range);
    entry = int32_t(lut::clamp(function(arguments), range).get_si());
  }
  return fromEntry(
      layout, entriesOf(builder, *tally, TableBits(builder.keepTable(entries)), layout), range);
}

} // namespace lutc
