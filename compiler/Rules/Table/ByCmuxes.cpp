// A clear table, by CMUXes on the bits of its index.
#include "compiler/Rules/Convert/Bits.h"
#include "compiler/Rules/Table/Table.h"

namespace lutc {
namespace {

constexpr size_t maxTableNodes = 1024;

template <EntryWidth Width>
std::optional<Integer> readByPacking(RuleBuilder &builder, const TableBits &table,
                                     const Integer &index, const Range &range) {
  EntryLayout layout(range, entryBits(builder.zone, Width));
  IndexBits bits(builder, normalize(builder, index));
  return fromEntry(layout, readVertically(builder, bits, table, layout), range);
}

/// A diagram for each digit, if none has many nodes.
std::optional<Integer> readByDiagrams(RuleBuilder &builder, const TableBits &table,
                                      const Integer &index, const Range &range) {
  EntryLayout layout(range, builder.zone.digitBits);
  IndexBits bits(builder, normalize(builder, index));
  Digits digits;
  for (EntryDigit part : layout.parts) {
    auto entry = [&](size_t at) { return Digit::constant(table.digit(at, part)); };
    std::optional<Digit> digit = chooseByIndex(builder, bits, entry, maxTableNodes);
    if (!digit)
      return std::nullopt;
    digits.push_back(*digit);
  }
  return fromEntry(layout, digits, range);
}

/// The entry at `at` plus the terms, each of which has two values.
Integer selectByTerms(RuleBuilder &builder, llvm::ArrayRef<Term> terms, const BigInt &at,
                      llvm::function_ref<BigInt(const BigInt &)> entry) {
  if (terms.empty())
    return Integer::fromConstant(entry(at));
  auto [digit, shift] = terms.front();
  Interval range = builder.rangeOf(digit);
  Integer low = selectByTerms(builder, terms.drop_front(), at + (BigInt(range.lo) << shift), entry);
  Integer high =
      selectByTerms(builder, terms.drop_front(), at + (BigInt(range.hi) << shift), entry);
  if (low.range.isSingle() && low.range == high.range)
    return low;
  return select(builder, digit - range.lo, high, low);
}

/// For an index that is a sum of a few diagrams' yes or no, as that of a small decision tree is.
std::optional<Integer> readByTests(RuleBuilder &builder, const TableBits &table,
                                   const Integer &index, const Range &range) {
  if (index.validBits != allBits || index.terms.empty())
    return std::nullopt;
  EntryLayout layout(range, builder.zone.digitBits);
  // Each test runs again for every outcome of those before it.
  size_t nodes = 0, repeats = layout.parts.size();
  for (const Term &term : index.terms) {
    std::optional<ChoiceParts> parts = builder.asConstantChoice(term.digit);
    if (!parts || builder.sizeOf(term.digit) != 2)
      return std::nullopt;
    nodes += repeats * DiagramView(parts->nodes).size();
    if (nodes > maxRepeatedNodes)
      return std::nullopt;
    repeats *= 2;
  }
  llvm::SaveAndRestore recipe(builder.recipe);
  if (builder.ruleFor(Job::Select).form != ValueForm::Decisions)
    builder.recipe.set(selectNested);
  return selectByTerms(builder, index.terms, index.constant, [&](const BigInt &at) {
    // Outcomes that exclude each other may add up to an index that cannot occur.
    size_t position = std::clamp(at, index.range.lo, index.range.hi).get_ui();
    BigInt value = layout.offset;
    for (const EntryDigit &part : layout.parts)
      value += BigInt(table.digit(position, part)) << part.shift;
    return value;
  });
}

constexpr TechniqueSet circuitBootstraps{Technique::CircuitTrace, Technique::CircuitKeySwitch};

} // namespace

const Rule tableVertical{.build = readByPacking<EntryWidth::Digit>,
                         .form = ValueForm::Bits,
                         .techniques = {Technique::VerticalPacking},
                         .forcedBy = circuitBootstraps};
const Rule tableVerticalFullDigits{.build = readByPacking<EntryWidth::Selector>,
                                   .form = ValueForm::Bits,
                                   .techniques = {Technique::VerticalPacking},
                                   .forcedBy = circuitBootstraps};
const Rule tableTests{.build = readByTests,
                      .form = ValueForm::Bits,
                      .techniques = {Technique::CmuxDiagram},
                      .fallback = &tableVertical};
const Rule tableDiagram{
    .build = readByDiagrams, .form = ValueForm::Bits, .techniques = {Technique::CmuxDiagram}};

} // namespace lutc
