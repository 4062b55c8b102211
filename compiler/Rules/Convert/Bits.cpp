#include "compiler/Rules/Convert/Bits.h"

#include "compiler/Circuit/DiagramDraft.h"

namespace lutc {

llvm::SmallVector<DigitColumn> bootstrapColumns(RuleBuilder &builder, const Integer &value) {
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    return ranges[0].size() <= 1 << builder.zone.bitsPerBootstrap;
  };
  return align(builder, {&value}, {.fits = fits, .joinBits = 1});
}

llvm::SmallVector<GgswBit> bitsOf(RuleBuilder &builder, llvm::ArrayRef<DigitColumn> columns,
                                  unsigned count) {
  // Decisions between two values join for free, and then share circuit bootstraps.
  auto joins = [&](Digit digit) {
    return builder.sizeOf(digit) == 2 && builder.asConstantChoice(digit);
  };
  llvm::SmallVector<Digit> singles;
  for (const DigitColumn &column : columns)
    if (column.shift < count && joins(column.digits[0]))
      singles.push_back(column.digits[0]);
  builder.bitsTogether(singles);

  llvm::SmallVector<GgswBit> bits;
  for (unsigned bit = 0; bit < count; ++bit) {
    while (columns.size() > 1 && columns[1].shift <= bit)
      columns = columns.drop_front();
    Digit digit = columns[0].digits[0];
    auto ofValue = [&](int value) { return value >> std::min(bit - columns[0].shift, 30U) & 1; };
    if (auto [lo, hi] = builder.rangeOf(digit); joins(digit) && ofValue(lo) != ofValue(hi))
      bits.push_back(ofValue(hi) ? builder.bitsTogether(digit)[0]
                                 : !builder.bitsTogether(digit)[0]);
    else
      bits.push_back(builder.bitOf(digit, ofValue));
  }
  return bits;
}

llvm::SmallVector<GgswBit> bitsOf(RuleBuilder &builder, const Integer &value, unsigned count) {
  ConversionScope scope(builder, value);
  return bitsOf(builder, bootstrapColumns(builder, value), count);
}

void IndexBits::addBits(llvm::ArrayRef<GgswBit> all) {
  for (auto [place, bit] : llvm::enumerate(all)) {
    int weight = 1 << place;
    base += bit.isNegated ? weight : 0;
    if (!bit.isConstant()) {
      bits.push_back(bit.node);
      weights.push_back(bit.isNegated ? -weight : weight);
    }
  }
}

IndexBits::IndexBits(llvm::ArrayRef<GgswBit> all)
    : fields{0, digit::BitIndex::maxBits, 0, (1 << all.size()) - 1} {
  addBits(all);
}

IndexBits::IndexBits(RuleBuilder &builder, const Integer &value)
    : fields{0, digit::BitIndex::maxBits, int(value.range.lo.get_si()),
             int(value.range.hi.get_si())} {
  ConversionScope scope(builder, value);
  llvm::SmallVector<DigitColumn> columns = bootstrapColumns(builder, value);
  addBits(bitsOf(builder, columns, value.range.bits()));
  for (auto [column, next] : llvm::zip(columns, llvm::drop_begin(columns))) {
    Interval range = builder.rangeOf(column.digits[0]);
    int width = int(next.shift - column.shift);
    if (range.size() > 2 && range.size() < 1 << width)
      fields.append({int(column.shift), width, range.lo, range.hi});
  }
}

llvm::SmallVector<Digit, 8> entriesOf(RuleBuilder &builder, NodeId read, const TableBits &table,
                                      const EntryLayout &layout) {
  return llvm::map_to_vector<8>(layout.parts, [&](const EntryDigit &part) {
    int most = &part == &layout.parts.back() ? layout.lastMost : (1 << part.width) - 1;
    return builder.entry(read, table, part, {0, most});
  });
}

llvm::SmallVector<Digit, 8> readVertically(RuleBuilder &builder, const IndexBits &index,
                                           const TableBits &table, const EntryLayout &layout) {
  if (index.bits.empty())
    return llvm::map_to_vector<8>(layout.parts, [&](EntryDigit part) {
      return Digit::constant(table.digit(index.index().base, part));
    });
  int source = table.isPublic() ? ReadSource::publicValues : ReadSource::constants;
  return entriesOf(builder, builder.read(index.bits, index.index(), source, 0), table, layout);
}

std::optional<Digit> chooseByIndex(RuleBuilder &builder, const IndexBits &index,
                                   llvm::function_ref<Digit(size_t)> entry, size_t maxNodes) {
  digit::BitIndex places = index.index();
  DiagramDraft<Digit> draft;
  std::optional<Branch> root =
      draft.tree(places, 0, index.bits.size(), places.base, [&](int at) -> std::optional<Digit> {
        builder.spend(8);
        if (draft.size() > maxNodes || !places.mayReach(at, 1))
          return std::nullopt;
        return entry(at);
      });
  if (draft.size() > maxNodes)
    return std::nullopt;
  auto [tested, leaves, nodes] = draft.finish(*root);
  if (nodes.empty())
    return leaves[0];
  return builder.choose(llvm::map_to_vector(tested, [&](int bit) { return index.bits[bit]; }),
                        leaves, nodes);
}

} // namespace lutc
