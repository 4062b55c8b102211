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
const Rule tableDiagram{
    .build = readByDiagrams, .form = ValueForm::Bits, .techniques = {Technique::CmuxDiagram}};

} // namespace lutc
