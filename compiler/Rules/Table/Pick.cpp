// Reads at an index among encrypted entries.
#include "compiler/Rules/Convert/Bits.h"
#include "compiler/Rules/Convert/Decisions.h"
#include "compiler/Rules/Table/Tree.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {
namespace {

llvm::SmallVector<DigitColumn> columnsOf(RuleBuilder &builder, llvm::ArrayRef<Integer> entries,
                                         int maxSize, int joinBits) {
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    Interval all = ranges[0];
    for (Interval one : ranges)
      all = all.hull(one);
    return all.size() <= maxSize;
  };
  return align(builder, llvm::to_vector(llvm::make_pointer_range(entries)),
               {.fits = fits,
                .columnCost = double(entries.size()) / builder.zone.selectorSize(),
                .joinBits = unsigned(joinBits)});
}

Integer fromColumns(llvm::ArrayRef<DigitColumn> columns, llvm::ArrayRef<Digit> chosen,
                    llvm::ArrayRef<Integer> entries) {
  Range range = entries[0].range;
  for (const Integer &entry : entries)
    range = lut::hull(range, entry.range);
  llvm::SmallVector<Term> digits;
  for (auto [column, digit] : llvm::zip(columns, chosen))
    digits.push_back({digit, column.shift});
  return fromDigits(digits, range);
}

template <bool Packs, EntryWidth Width = EntryWidth::Digit>
std::optional<Integer> pickByTree(RuleBuilder &builder, const Integer &index,
                                  llvm::ArrayRef<Integer> entries) {
  bool packs = Packs && builder.canPack;
  int size = builder.zone.selectorSize();
  auto columns = columnsOf(builder, entries, packs ? size : std::max(size / 2, 2),
                           entryBits(builder.zone, Width, packs));
  size_t first = index.range.lo.get_ui();
  Digits chosen = Tree(builder, index, false, packs).read([&](size_t at) {
    return llvm::map_to_vector<8>(
        columns, [&](const DigitColumn &column) { return column.digits[at - first]; });
  });
  return fromColumns(columns, chosen, entries);
}

/// The server follows these with no CMUX.
IndexBits publicBitsOf(RuleBuilder &builder, const Integer &index) {
  llvm::SmallVector<GgswBit> bits;
  for (Digit bit : decidedBits(builder, index, index.range.bits(), 1)) {
    std::optional<ChoiceParts> parts = builder.asConstantChoice(bit);
    int ifClear = parts ? parts->leaves[~DiagramView(parts->nodes)[0].low].offset : 0;
    bits.push_back({parts ? parts->bits[0].node : -1, bit.scale * ifClear + bit.offset != 0});
  }
  return IndexBits(bits);
}

/// Whether each of its bits is one public bit, or constant.
bool hasPublicBits(RuleBuilder &builder, const Integer &index) {
  return isPublic(builder, index) && llvm::all_of(index.terms, [&](const Term &term) {
           return builder.sizeOf(term.digit) <= 2;
         });
}

std::optional<Integer> pickByDiagram(RuleBuilder &builder, const Integer &index,
                                     llvm::ArrayRef<Integer> entries) {
  auto columns = columnsOf(builder, entries, builder.zone.selectorSize(), builder.zone.digitBits);
  IndexBits bits =
      hasPublicBits(builder, index) ? publicBitsOf(builder, index) : IndexBits(builder, index);
  size_t first = index.range.lo.get_ui();
  auto chosen = llvm::map_to_vector(columns, [&](const DigitColumn &column) {
    return *chooseByIndex(builder, bits, [&](size_t at) {
      return column.digits[std::clamp(at, first, first + entries.size() - 1) - first];
    });
  });
  return fromColumns(columns, chosen, entries);
}

} // namespace

const Rule pickTree{.build = pickByTree<true>,
                    .forcedBy = packingTechniques | TechniqueSet{Technique::Tree}};
const Rule pickFullDigits{.build = pickByTree<true, EntryWidth::Selector>,
                          .forcedBy = packingTechniques | TechniqueSet{Technique::Tree}};
const Rule pickSelections{.build = pickByTree<false>};
const Rule pickDiagram{
    .build = pickByDiagram, .form = ValueForm::Bits, .techniques = {Technique::CmuxDiagram}};

Integer pick(RuleBuilder &builder, const Integer &index, llvm::ArrayRef<Integer> entries) {
  Integer position = normalize(builder, index);
  size_t first = position.range.lo.get_ui(), last = position.range.hi.get_ui();
  if (first == last)
    return entries[first];
  if (first + 1 == last)
    return select(builder, equal(builder, position, Integer::fromConstant(last)), entries[last],
                  entries[first]);
  std::vector<Integer> normal;
  for (const Integer &entry : entries.slice(first, last - first + 1))
    normal.push_back(normalize(builder, entry));
  return builder.run<Job::Pick>(position, normal);
}

} // namespace lutc
