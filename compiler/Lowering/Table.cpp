// A table too large for one selector is read digit by digit, as a tree or as a chain: Guimarães,
// "Accelerating FHE for arbitrary computation", section 3.1.
#include "compiler/Lowering/Table.h"

#include "compiler/Lowering/Arithmetic.h"
#include "compiler/Lowering/Cmux.h"
#include "dialect/Lut/Ranges.h"
#include "runtime/model/Interface.h"

namespace lutc {
namespace {

using Digits = llvm::SmallVector<Digit, 8>;

/// An index as digits that count from 0, and the entries that it can reach.
struct Index {
  llvm::SmallVector<Term> digits;
  int64_t base = 0, first = 0, last = 0;

  Index(CircuitBuilder &builder, const Integer &value, int maxSize, unsigned joinBits)
      : first(value.range.lo.get_si()), last(value.range.hi.get_si()) {
    auto fits = [&](llvm::ArrayRef<Interval> ranges) { return ranges[0].size() <= maxSize; };
    for (const DigitColumn &column :
         align(builder, {&value}, {.fits = fits, .joinBits = joinBits})) {
      int lowest = builder.rangeOf(column.digits[0]).lo;
      base += int64_t(lowest) << column.shift;
      if (!column.digits[0].isConstant())
        digits.push_back({column.digits[0] - lowest, column.shift});
    }
  }

  /// Positions out of reach repeat the nearest entry, which prunes them.
  size_t clamp(int64_t position) const { return std::clamp(position, first, last); }
};

/// The results of one digit's lookups are the table that the next digit reads. Constant, repeated
/// and linear subtrees need no pruning of their own: the builder makes nothing for them.
class Tree {
public:
  using Entries = llvm::function_ref<Digits(size_t)>;

  Tree(CircuitBuilder &builder, const Integer &value, bool isClear)
      : builder(builder),
        packs(builder.configuration.packing && !builder.isPublicBit(value.terms[0].digit)),
        index(builder, value, packs || isClear ? builder.configuration.selectorSize() : 2,
              allBits) {
    // The first level is the cheapest, so it takes the largest digit. The last can then often read
    // several results from one rotation.
    llvm::stable_sort(index.digits, [&](const Term &a, const Term &b) {
      return builder.sizeOf(a.digit) > builder.sizeOf(b.digit);
    });
    if (!packs)
      splitIntoBits(isClear ? 1 : 0);
  }

  /// For one digit of the result, not counting the first level.
  size_t rotations() const {
    size_t total = 0;
    for (size_t level = 1; level < index.digits.size(); ++level)
      total = total * builder.sizeOf(index.digits[level].digit) + 1;
    return total;
  }

  Digits read(Entries given) {
    entries = given;
    if (index.digits.size() > 1 && !builder.configuration.trees)
      throw Unfit("a table needs a tree");
    RoleScope scope(builder, index.digits.size() > 1 ? Role::Tree : Role::None);
    return read(index.digits.size(), index.base);
  }

private:
  void splitIntoBits(size_t kept) {
    llvm::SmallVector<Term> whole = std::exchange(index.digits, {});
    for (auto [i, term] : llvm::enumerate(whole)) {
      if (i < kept) {
        index.digits.push_back(term);
        continue;
      }
      for (int bit = 0; builder.rangeOf(term.digit).hi >> bit; ++bit) {
        Digit digit = builder.map(term.digit, [&](int value) { return value >> bit & 1; });
        if (!digit.isConstant())
          index.digits.push_back({digit, term.shift + bit});
      }
    }
  }

  /// The subtree of the first `levels` digits, where the others select `position`.
  Digits read(size_t levels, int64_t position) {
    if (levels == 0 || position >= index.last)
      return entries(index.clamp(position));
    auto [selector, shift] = index.digits[levels - 1];
    llvm::SmallVector<Digits, 16> children;
    for (int value = 0; value < builder.sizeOf(selector); ++value)
      children.push_back(read(levels - 1, position + (int64_t(value) << shift)));
    builder.spend(children.size() * children[0].size());

    Digits results;
    llvm::SmallVector<Digit, 16> choices;
    for (size_t i = 0; i < children[0].size(); ++i) {
      choices.clear();
      for (const Digits &child : children)
        choices.push_back(child[i]);
      results.push_back(!packs && choices.size() == 2
                            ? selectDigit(builder, selector, choices[1], choices[0])
                            : builder.pick(selector, choices));
    }
    return results;
  }

  CircuitBuilder &builder;
  Entries entries;
  bool packs;
  Index index;
};

/// An automaton that reads an index's digits in turn and ends in one digit of the entry. A state
/// stands for all that the digits so far say about the rest of the table.
class Chain {
public:
  /// Nothing if some state and the next digit do not fit one selector.
  static std::optional<Chain> find(CircuitBuilder &builder, const Index &index, bool fromTop,
                                   llvm::function_ref<int(size_t)> entry) {
    Chain chain;
    chain.digits = index.digits;
    if (fromTop)
      std::reverse(chain.digits.begin(), chain.digits.end());
    chain.transitions.resize(chain.digits.size());
    if (chain.stateAt(builder, index, entry, 0, index.base) == unreachable)
      return std::nullopt;

    int size = builder.configuration.selectorSize(), used = size;
    for (size_t i = 0; i < chain.digits.size(); ++i) {
      if (used * builder.sizeOf(chain.digits[i].digit) > size) {
        chain.starts.push_back(i);
        used = chain.transitions[i].size();
      }
      used *= builder.sizeOf(chain.digits[i].digit);
    }
    return chain;
  }

  size_t rotations() const { return starts.size(); }

  Digit read(CircuitBuilder &builder) const {
    RoleScope scope(builder, starts.size() > 1 ? Role::Chain : Role::None);
    Digit state = Digit::constant(0);
    for (auto [step, first] : llvm::enumerate(starts)) {
      size_t end = step + 1 < starts.size() ? starts[step + 1] : digits.size();
      int states = transitions[first].size(), weight = states;
      Digits terms{state};
      for (size_t i = first; i < end; weight *= builder.sizeOf(digits[i++].digit))
        terms.push_back(weight * digits[i].digit);
      state = builder.map(builder.sum(terms), [&, first = first](int selector) {
        int current = selector % states;
        selector /= states;
        for (size_t i = first; i < end; selector /= builder.sizeOf(digits[i++].digit))
          current = transitions[i][current][selector % builder.sizeOf(digits[i].digit)];
        return current;
      });
    }
    return state;
  }

private:
  /// The state before digit `level`, where the earlier ones select `position`.
  int stateAt(CircuitBuilder &builder, const Index &index, llvm::function_ref<int(size_t)> entry,
              size_t level, int64_t position) {
    if (level == digits.size())
      return entry(index.clamp(position));
    int size = builder.sizeOf(digits[level].digit);
    builder.spend(4 * size_t(size));
    llvm::SmallVector<int, 8> next;
    for (int value = 0; value < size; ++value) {
      next.push_back(stateAt(builder, index, entry, level + 1,
                             position + (int64_t(value) << digits[level].shift)));
      if (next.back() == unreachable)
        return unreachable;
    }
    auto &states = transitions[level];
    int state = llvm::find(states, next) - states.begin();
    if (state == int(states.size()))
      states.push_back(next);
    return int(states.size()) * size > builder.configuration.selectorSize() ? unreachable : state;
  }

  llvm::SmallVector<Term> digits;
  /// By digit, then state, then the digit's value.
  std::vector<std::vector<llvm::SmallVector<int, 8>>> transitions;
  /// The first digit of each lookup.
  llvm::SmallVector<size_t> starts;
};

std::optional<Chain> shortestChain(CircuitBuilder &builder, const Integer &value,
                                   llvm::function_ref<int(size_t)> entry) {
  // Wider digits take no splitting, and narrower ones leave room for more states.
  for (int size = std::max(builder.configuration.selectorSize() / 2, 2); size >= 2; size /= 2) {
    Index index(builder, value, size, 1);
    std::optional<Chain> up = Chain::find(builder, index, false, entry),
                         down = Chain::find(builder, index, true, entry);
    if (up || down)
      return !down || (up && up->rotations() <= down->rotations()) ? up : down;
  }
  return std::nullopt;
}

/// The width of the digits that a table is read in.
unsigned entryBits(const Configuration &configuration) {
  unsigned width = configuration.wideEntries ? configuration.selectorBits : configuration.digitBits;
  return configuration.packing ? width
                               : std::clamp<unsigned>(configuration.selectorBits - 1, 1, width);
}

/// The digits of a table's entries, each read as a chain where that is allowed and shorter, and
/// otherwise in one tree.
class TreeOrChains {
public:
  TreeOrChains(CircuitBuilder &builder, const TableBits &table, const Integer &index,
               llvm::ArrayRef<EntryDigit> parts)
      : builder(builder), table(table), parts(parts), tree(builder, index, true) {
    Configuration::Choice choice = builder.configuration.tableChains;
    for (EntryDigit part : parts) {
      std::optional<Chain> &chain = chains.emplace_back();
      if (choice != Configuration::Choice::Never && tree.rotations() > 0)
        chain = shortestChain(builder, index, [&](size_t at) { return table.digit(at, part); });
      if (chain && choice != Configuration::Choice::Always &&
          chain->rotations() >= tree.rotations())
        chain.reset();
    }
  }

  size_t rotations() const {
    size_t total = llvm::is_contained(llvm::map_range(chains, std::logical_not()), true);
    for (const std::optional<Chain> &chain : chains)
      total += chain ? chain->rotations() : tree.rotations();
    return total;
  }

  Digits read() {
    Digits digits(parts.size());
    llvm::SmallVector<size_t> inTree;
    for (auto [i, chain] : llvm::enumerate(chains))
      if (chain)
        digits[i] = chain->read(builder);
      else
        inTree.push_back(i);
    if (inTree.empty())
      return digits;
    Digits fromTree = tree.read([&](size_t at) {
      return llvm::map_to_vector<8>(
          inTree, [&](size_t i) { return Digit::constant(table.digit(at, parts[i])); });
    });
    for (auto [i, digit] : llvm::zip(inTree, fromTree))
      digits[i] = digit;
    return digits;
  }

private:
  CircuitBuilder &builder;
  const TableBits &table;
  llvm::ArrayRef<EntryDigit> parts;
  Tree tree;
  llvm::SmallVector<std::optional<Chain>, 0> chains;
};

Digits readEntries(CircuitBuilder &builder, const TableBits &table, const Integer &index,
                   const EntryLayout &layout) {
  using enum Configuration::Choice;
  llvm::ArrayRef<EntryDigit> parts = layout.parts;
  const Configuration &configuration = builder.configuration;
  if (configuration.verticalPacking == Always)
    return readVertically(builder, IndexBits(builder, index), table, layout);
  if (configuration.diagrams == Always)
    if (auto digits = readAsDiagrams(builder, IndexBits(builder, index), table, parts))
      return *digits;
  TreeOrChains rotating(builder, table, index, parts);
  if (configuration.verticalPacking == IfCheaper) {
    IndexBits bits(builder, index);
    if (cmuxCost(builder, bits.bits, cmuxesToRead(bits.index(), parts.size())) <
        double(rotating.rotations()))
      return readVertically(builder, bits, table, layout);
  }
  return rotating.read();
}

} // namespace

Integer lookUp(CircuitBuilder &builder, const TableBits &table, const Integer &index,
               const Range &range) {
  EntryLayout layout(range, int(entryBits(builder.configuration)));
  llvm::ArrayRef<EntryDigit> parts = layout.parts;
  auto entry = [&](size_t at) {
    BigInt value = layout.offset;
    for (const EntryDigit &part : parts)
      value += BigInt(table.digit(at, part)) << part.shift;
    return value;
  };
  if (builder.configuration.verticalPacking != Configuration::Choice::Always)
    if (std::optional<Integer> chosen = tryReadByTests(builder, index, parts.size(), entry))
      return *chosen;

  Integer result{{}, layout.offset, range};
  for (auto [digit, part] :
       llvm::zip(readEntries(builder, table, normalize(builder, index), layout), parts))
    result.terms.push_back({digit, unsigned(part.shift)});
  return result;
}

Integer pick(CircuitBuilder &builder, const Integer &index, llvm::ArrayRef<Integer> entries) {
  const Configuration &configuration = builder.configuration;
  Integer position = normalize(builder, index);
  size_t first = position.range.lo.get_ui(), last = position.range.hi.get_ui();
  if (first == last)
    return entries[first];
  if (first + 1 == last)
    return select(builder, equal(builder, position, Integer::fromConstant(last)), entries[last],
                  entries[first]);

  std::vector<Integer> normal;
  Range range = entries[first].range;
  for (const Integer &entry : entries.slice(first, last - first + 1)) {
    normal.push_back(normalize(builder, entry));
    range = lut::hull(range, entry.range);
  }
  int maxSize = (configuration.packing && configuration.packedSelect) ||
                        configuration.diagrams == Configuration::Choice::Always
                    ? configuration.selectorSize()
                    : std::max(configuration.selectorSize() / 2, 2);
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    Interval all = ranges[0];
    for (Interval one : ranges)
      all = all.hull(one);
    return all.size() <= maxSize;
  };
  auto pointers = llvm::to_vector(llvm::make_pointer_range(normal));
  auto columns =
      align(builder, llvm::SmallVector<const Integer *>(pointers.begin(), pointers.end()),
            {.fits = fits,
             .columnCost = double(normal.size()) / configuration.selectorSize(),
             .joinBits = entryBits(configuration)});

  auto entry = [&](size_t at) {
    Digits digits;
    for (const DigitColumn &column : columns)
      digits.push_back(column.digits[at - first]);
    return digits;
  };
  std::optional<IndexBits> bits;
  if (configuration.diagrams != Configuration::Choice::Never &&
      !builder.isPublicBit(position.terms[0].digit))
    bits.emplace(builder, position);
  if (bits && configuration.diagrams == Configuration::Choice::IfCheaper &&
      cmuxCost(builder, bits->bits, double(normal.size() * columns.size())) >=
          double(normal.size() * columns.size()) / (configuration.selectorSize() - 1))
    bits.reset();

  Digits chosen = bits ? Digits() : Tree(builder, position, false).read(entry);
  llvm::SmallVector<Term> digits;
  for (auto [i, column] : llvm::enumerate(columns)) {
    auto leaf = [&column = column, first](size_t at) { return column.digits[at - first]; };
    digits.push_back({bits ? *chooseByIndex(builder, *bits, leaf) : chosen[i], column.shift});
  }
  return fromDigits(digits, range);
}

} // namespace lutc
