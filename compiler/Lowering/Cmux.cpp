// `vertical-packing` and `cmux-diagram`: Guimarães, "Accelerating FHE for arbitrary computation",
// sections 2.5.1 and 3.5.
#include "compiler/Lowering/Cmux.h"

#include "compiler/Lowering/Arithmetic.h"
#include "compiler/Lowering/DiagramDraft.h"
#include "dialect/Lut/Ranges.h"

#include <bit>

namespace lutc {
namespace {

using Choice = Configuration::Choice;
using Draft = DiagramDraft<Digit>;

/// For guesses that are made before the ring is known.
constexpr int typicalDegree = 2048;
constexpr double rotationsPerBootstrap = 1.3, rotationsPerCmux = 1.0 / 300;
constexpr size_t maxTableNodes = 1024;

/// Cuts a value in normal form into digits that one circuit bootstrap can take. Digits are never
/// joined, so a bit is the same node for every value that has it.
llvm::SmallVector<DigitColumn> columnsOf(CircuitBuilder &builder, const Integer &value) {
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    return ranges[0].size() <= 1 << builder.configuration.bitsPerRotation;
  };
  return align(builder, {&value}, {.fits = fits, .joinBits = 1});
}

/// The low `count` bits in two's complement.
llvm::SmallVector<GgswBit> bitsOf(CircuitBuilder &builder, llvm::ArrayRef<DigitColumn> columns,
                                  unsigned count) {
  llvm::SmallVector<GgswBit> bits;
  for (unsigned bit = 0; bit < count; ++bit) {
    while (columns.size() > 1 && columns[1].shift <= bit)
      columns = columns.drop_front();
    unsigned place = std::min(bit - columns[0].shift, 30U);
    bits.push_back(
        builder.bitOf(columns[0].digits[0], [&](int digit) { return digit >> place & 1; }));
  }
  return bits;
}

Branch test(Draft &draft, int level, GgswBit bit, Branch low, Branch high) {
  if (bit.isNegated)
    std::swap(low, high);
  return bit.isConstant() ? low : draft.test(level, low, high);
}

/// `bits` has the node for each of the draft's numbers.
Digit finish(CircuitBuilder &builder, const Draft &draft, Branch root,
             llvm::ArrayRef<NodeId> bits) {
  Draft::Finished finished = draft.finish(root);
  if (finished.nodes.empty())
    return finished.leaves[0];
  return builder.choose(llvm::map_to_vector(finished.bits, [&](int bit) { return bits[bit]; }),
                        finished.leaves, finished.nodes);
}

llvm::SmallVector<NodeId> withoutConstants(llvm::ArrayRef<NodeId> bits) {
  return llvm::filter_to_vector(bits, [](NodeId bit) { return bit >= 0; });
}

/// The entry at `at` plus the terms, each of which has two values.
Integer selectByTerms(CircuitBuilder &builder, llvm::ArrayRef<Term> terms, const BigInt &at,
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

} // namespace

llvm::SmallVector<GgswBit> bitsOf(CircuitBuilder &builder, const Integer &value) {
  return bitsOf(builder, columnsOf(builder, value), value.range.bits());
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

IndexBits::IndexBits(CircuitBuilder &builder, const Integer &value)
    : fields{0, digit::BitIndex::maxBits, int(value.range.lo.get_si()),
             int(value.range.hi.get_si())} {
  llvm::SmallVector<DigitColumn> columns = columnsOf(builder, value);
  addBits(bitsOf(builder, columns, value.range.bits()));
  for (auto [column, next] : llvm::zip(columns, llvm::drop_begin(columns))) {
    Interval range = builder.rangeOf(column.digits[0]);
    int width = int(next.shift - column.shift);
    if (range.size() > 2 && range.size() < 1 << width)
      fields.append({int(column.shift), width, range.lo, range.hi});
  }
}

double cmuxCost(const CircuitBuilder &builder, llvm::ArrayRef<NodeId> bits, double cmuxes) {
  return rotationsPerBootstrap * double(builder.newRotations(bits)) + rotationsPerCmux * cmuxes;
}

double coefficientsToRead(const digit::BitIndex &index, size_t digits) {
  size_t stride = std::bit_ceil(digits);
  double entries = std::min(index.last() - index.first() + 1.0, std::exp2(index.weights.size()));
  // Gaps within one polynomial save nothing.
  for (size_t i = 1; i < index.fieldCount(); ++i)
    if (auto [shift, width, lo, hi] = index.field(i); stride << shift >= typicalDegree)
      entries *= std::ldexp(hi - lo + 1, -width);
  return entries * double(stride);
}

size_t turnsToRead(const digit::BitIndex &index, size_t digits) {
  return llvm::count_if(index.weights, [&](int weight) {
    return std::abs(weight) * std::bit_ceil(digits) < typicalDegree;
  });
}

double cmuxesToRead(const digit::BitIndex &index, size_t digits) {
  return coefficientsToRead(index, digits) / typicalDegree + double(turnsToRead(index, digits));
}

llvm::SmallVector<Digit, 8> readVertically(CircuitBuilder &builder, const IndexBits &index,
                                           const TableBits &table, const EntryLayout &layout) {
  llvm::ArrayRef<EntryDigit> parts = layout.parts;
  if (index.bits.empty())
    return *readAsDiagrams(builder, index, table, parts);
  NodeId read = builder.read(index.bits, index.index(), -1, 0);
  return llvm::map_to_vector<8>(parts, [&](const EntryDigit &part) {
    int most = &part == &parts.back() ? layout.lastMost : (1 << part.width) - 1;
    return builder.entry(read, table, part, {0, most});
  });
}

std::optional<Digit> chooseByIndex(CircuitBuilder &builder, const IndexBits &index,
                                   llvm::function_ref<Digit(size_t)> entry, size_t maxNodes) {
  digit::BitIndex places = index.index();
  Draft draft;
  std::optional<Branch> root =
      draft.tree(places, 0, index.bits.size(), places.base, [&](int at) -> std::optional<Digit> {
        builder.spend(8);
        if (draft.size() > maxNodes || !places.mayReach(at, 1))
          return std::nullopt;
        return entry(at);
      });
  if (draft.size() > maxNodes)
    return std::nullopt;
  return finish(builder, draft, *root, index.bits);
}

std::optional<llvm::SmallVector<Digit, 8>> readAsDiagrams(CircuitBuilder &builder,
                                                          const IndexBits &index,
                                                          const TableBits &table,
                                                          llvm::ArrayRef<EntryDigit> parts) {
  llvm::SmallVector<Digit, 8> digits;
  for (EntryDigit part : parts) {
    auto entry = [&](size_t at) { return Digit::constant(table.digit(at, part)); };
    std::optional<Digit> digit = chooseByIndex(builder, index, entry, maxTableNodes);
    if (!digit)
      return std::nullopt;
    digits.push_back(*digit);
  }
  return digits;
}

/// From the lowest bit up, each pair of bits either decides or passes on what those below say.
std::optional<Digit> tryCompareByDiagram(CircuitBuilder &builder, Relation relation,
                                         const Integer &a, const Integer &b) {
  const Configuration &configuration = builder.configuration;
  if (configuration.diagrams == Choice::Never)
    return std::nullopt;
  Range both = lut::hull(a.range, b.range);
  unsigned width = both.bits();
  llvm::SmallVector<GgswBit> left =
                                 bitsOf(builder, columnsOf(builder, normalize(builder, a)), width),
                             right =
                                 bitsOf(builder, columnsOf(builder, normalize(builder, b)), width);
  if (both.lo < 0)
    std::swap(left.back(), right.back());

  Draft draft;
  llvm::SmallVector<NodeId> bits;
  Branch no = draft.leaf(Digit::constant(0)), yes = draft.leaf(Digit::constant(1));
  Branch below = relation == Relation::Equal ? yes : no;
  for (auto [x, y] : llvm::zip(left, right)) {
    int level = int(bits.size());
    bits.append({y.node, x.node});
    Branch ifClear = test(draft, level, y, below, relation == Relation::Less ? yes : no);
    below = test(draft, level + 1, x, ifClear, test(draft, level, y, no, below));
  }
  if (configuration.diagrams == Choice::IfCheaper &&
      cmuxCost(builder, withoutConstants(bits), double(draft.size())) >=
          std::ceil(double(width) / configuration.selectorBits))
    return std::nullopt;
  return finish(builder, draft, below, bits);
}

std::optional<Integer> trySelectByDiagram(CircuitBuilder &builder, Digit condition,
                                          const Integer &ifTrue, const Integer &ifFalse) {
  const Configuration &configuration = builder.configuration;
  if (configuration.diagrams == Choice::Never || builder.isPublicBit(condition))
    return std::nullopt;
  int size = configuration.selectorSize();
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    return ranges[0].hull(ranges[1]).size() <= size;
  };
  Integer a = normalize(builder, ifTrue), b = normalize(builder, ifFalse);
  llvm::SmallVector<DigitColumn> columns = align(builder, {&a, &b},
                                                 {.fits = fits,
                                                  .columnCost = rotationsPerCmux,
                                                  .joinBits = unsigned(configuration.digitBits)});
  double count = double(columns.size());

  // A condition that is a small diagram itself is run again for each digit, in place of a circuit
  // bootstrap. So a whole decision tree needs only the bits of its inputs.
  std::optional<ChoiceParts> inner = builder.asConstantChoice(condition);
  if (inner && rotationsPerCmux * count * DiagramView(inner->nodes).size() > rotationsPerBootstrap)
    inner.reset();
  GgswBit bit = inner ? GgswBit() : builder.bitOf(condition, [](int value) { return value; });
  if (!inner && bit.isConstant())
    return bit.isNegated ? ifTrue : ifFalse;
  if (!inner && configuration.diagrams == Choice::IfCheaper &&
      cmuxCost(builder, bit.node, count) >= std::ceil(2 * count / size))
    return std::nullopt;

  auto selectOne = [&](Digit high, Digit low) {
    if (high == low)
      return low;
    if (!inner)
      return builder.choose(bit.node, {bit.isNegated ? high : low, bit.isNegated ? low : high},
                            {0, ~0, ~1});
    return builder.choose(
        llvm::map_to_vector(inner->bits, [](Digit each) { return each.node; }),
        llvm::map_to_vector(inner->leaves,
                            [&](Digit leaf) {
                              return condition.scale * leaf.offset + condition.offset ? high : low;
                            }),
        inner->nodes);
  };
  llvm::SmallVector<Term> digits;
  for (const DigitColumn &column : columns)
    digits.push_back({selectOne(column.digits[0], column.digits[1]), column.shift});
  return fromDigits(digits, lut::hull(a.range, b.range));
}

std::optional<Integer> tryReadByTests(CircuitBuilder &builder, const Integer &index, size_t digits,
                                      llvm::function_ref<BigInt(size_t)> entry) {
  if (builder.configuration.diagrams == Choice::Never || index.validBits != allBits ||
      index.terms.empty())
    return std::nullopt;
  // Each test runs again for every outcome of those before it.
  double cmuxes = 0, repeats = double(digits);
  for (const Term &term : index.terms) {
    std::optional<ChoiceParts> parts = builder.asConstantChoice(term.digit);
    if (!parts || builder.rangeOf(term.digit).size() != 2)
      return std::nullopt;
    cmuxes += repeats * double(DiagramView(parts->nodes).size());
    repeats *= 2;
  }
  if (rotationsPerCmux * cmuxes > rotationsPerBootstrap)
    return std::nullopt;
  // Outcomes that exclude each other may add up to an index that cannot occur.
  return selectByTerms(builder, index.terms, index.constant, [&](const BigInt &at) {
    return entry(std::clamp(at, index.range.lo, index.range.hi).get_ui());
  });
}

} // namespace lutc
