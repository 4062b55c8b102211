// Turns a function of a few digits into a sum or a lookup.
//
// The function is tabulated over a cut: a set of nodes that determine its operands. A cut below the
// operands costs the same one lookup, and may leave the lookups between unused. That is how
// functions of one digit fuse, and how a chain of XORs becomes one sum whose parity is read at the
// end.
#include "compiler/Circuit/CircuitBuilder.h"

#include <llvm/ADT/STLExtras.h>

namespace lutc {

using Kind = Node::Kind;

constexpr size_t maxCutNodes = 4;
constexpr size_t maxTruthTable = 8192;
/// A deeper cut is only a hope of saving a lookup, so it gets less effort.
constexpr size_t maxDeepTruthTable = 128;

static void insertSorted(llvm::SmallVectorImpl<NodeId> &cut, NodeId node) {
  auto *place = llvm::lower_bound(cut, node);
  if (place == cut.end() || *place != node)
    cut.insert(place, node);
}

/// Appends what `node` is a sum of, with repeats. Gives up once there are too many to form a cut.
void CircuitBuilder::addLeaves(NodeId node, Cut &leaves) const {
  const Node &sum = circuit.nodes[node];
  if (sum.kind != Kind::Sum || sum.operands.size() > maxCutNodes) {
    leaves.push_back(node);
    return;
  }
  for (Digit term : sum.operands)
    leaves.push_back(term.node);
}

/// The cuts worth trying, best first: lookups replaced by their selectors, the more the better.
llvm::SmallVector<CircuitBuilder::Cut> CircuitBuilder::cutsBelow(const Cut &cut) const {
  unsigned lookups = 0;
  for (auto [i, node] : llvm::enumerate(cut))
    lookups |= unsigned(circuit.nodes[node].kind == Kind::Lookup) << i;

  llvm::SmallVector<Cut> cuts;
  for (int count = std::popcount(lookups); count > 0; --count)
    for (unsigned chosen = lookups; chosen; chosen = (chosen - 1) & lookups) {
      if (std::popcount(chosen) != count)
        continue;
      Cut selectors;
      for (auto [i, node] : llvm::enumerate(cut))
        insertSorted(selectors, chosen >> i & 1 ? circuit.nodes[node].selector() : node);
      if (selectors.size() > 1) {
        // What lies below an inexact window would be weighted too, and move the sum off its box.
        if (llvm::any_of(selectors, [&](NodeId id) { return circuit.nodes[id].isInexactWindow(); }))
          continue;
        // Sums that share terms, as in a majority function, say more as their terms.
        Cut terms, leaves;
        for (NodeId node : selectors)
          addLeaves(node, terms);
        for (NodeId node : terms)
          insertSorted(leaves, node);
        if (leaves.size() < terms.size() && leaves.size() <= maxCutNodes)
          cuts.push_back(leaves);
      }
      cuts.push_back(selectors);
    }
  return cuts;
}

/// The digit's value when the cut's nodes have these values, counted from their lowest.
int CircuitBuilder::evaluate(Digit digit, const Cut &cut, llvm::ArrayRef<int> arguments) const {
  if (digit.isConstant())
    return digit.offset;
  const Node &node = nodeOf(digit);
  int value = 0;
  if (const NodeId *place = llvm::find(cut, digit.node); place != cut.end()) {
    value = node.range.lo + arguments[place - cut.begin()];
  } else {
    for (Digit operand : node.operands) {
      int part = evaluate(operand, cut, arguments);
      if (part == unreachable)
        return unreachable;
      value += part;
    }
    if (node.kind == Kind::Lookup)
      value = node.table()[value - circuit.nodes[node.selector()].range.lo];
    else
      value += node.constant();
    if (!node.range.contains(value))
      return unreachable;
  }
  return digit.scale * value + digit.offset;
}

std::optional<TruthTable> CircuitBuilder::tabulate(llvm::ArrayRef<Digit> operands,
                                                   DigitFunction function, const Cut &cut) {
  TruthTable table;
  size_t count = 1;
  for (NodeId node : cut) {
    table.sizes.push_back(circuit.nodes[node].range.size());
    count *= table.sizes.back();
    if (count > maxTruthTable)
      return std::nullopt;
  }
  spend(count * operands.size());
  llvm::SmallVector<int, 4> arguments(cut.size(), 0), values(operands.size());
  for (size_t i = 0; i < count; ++i, table.advance(arguments)) {
    for (auto [value, operand] : llvm::zip(values, operands))
      value = evaluate(operand, cut, arguments);
    table.entries.push_back(llvm::is_contained(values, unreachable) ? unreachable
                                                                    : function(values));
  }
  return table;
}

std::optional<Digit> CircuitBuilder::asSum(const Cut &cut, const TruthTable &table) {
  std::optional<AffineFunction> function = asAffine(table);
  if (!function)
    return std::nullopt;
  llvm::SmallVector<Digit, 5> terms{Digit::constant(function->constant)};
  for (auto [node, weight] : llvm::zip(cut, function->weights))
    terms.push_back(weight * Digit{node, 1, -circuit.nodes[node].range.lo});
  std::optional<Interval> range;
  for (int entry : table.entries)
    if (entry != unreachable)
      range = range.value_or(Interval{entry, entry}).hull({entry, entry});
  return sum(terms, range);
}

std::optional<Digit> CircuitBuilder::asLookup(const Cut &cut, TruthTable &table,
                                              bool needsPadding) {
  int half = zone.selectorSize();
  Interval range{INT_MAX, INT_MIN};
  for (int entry : table.entries)
    if (entry != unreachable)
      range = range.hull({entry, entry});
  if (cut.size() == 1) {
    if (table.entries.size() > 2 * size_t(half))
      return std::nullopt;
    if (!completeNegacyclic(table.entries, half) &&
        !completeNegacyclic(table.entries, zone.tableSize()))
      return std::nullopt;
    return assume(lookup(cut[0], table.entries), range);
  }

  size_t before = finder.steps();
  const Selector *found = finder.find(table);
  spend(8 * (finder.steps() - before));
  if (!found || (needsPadding && int(found->entries.size()) > half))
    return std::nullopt;
  llvm::SmallVector<Digit, 4> terms;
  for (auto [node, weight] : llvm::zip(cut, found->weights))
    terms.push_back(weight * Digit{node, 1, -circuit.nodes[node].range.lo});
  // The sum may itself fuse into a lookup, so its table is found like any other.
  Digit selector = sum(terms) - found->lowest;
  return tryApply({selector}, [&](llvm::ArrayRef<int> at) {
    int entry = found->entries[at[0]];
    return range.contains(entry) ? entry : unreachable;
  });
}

std::optional<Digit> CircuitBuilder::tryApply(llvm::ArrayRef<Digit> operands,
                                              DigitFunction function) {
  Cut cut;
  for (Digit operand : operands)
    if (!operand.isConstant())
      insertSorted(cut, operand.node);
  if (cut.size() > maxCutNodes)
    return std::nullopt;
  std::optional<TruthTable> table = tabulate(operands, function, cut);
  if (table)
    if (auto digit = asSum(cut, *table))
      return digit;
  if (cut.size() == 1)
    if (auto digit = tryDecide(operands, function, cut[0]))
      return digit;

  int half = zone.selectorSize();
  for (const Cut &deeper : cutsBelow(cut)) {
    size_t count = 1;
    for (NodeId node : deeper)
      count *= circuit.nodes[node].range.size();
    if (deeper.size() > 1 && count > maxDeepTruthTable)
      continue;
    std::optional<TruthTable> deepTable = tabulate(operands, function, deeper);
    if (auto digit = asSum(deeper, *deepTable))
      return digit;
    // A selector without its padding bit can serve no other table, so only tiny ones give it up.
    if (auto digit = asLookup(deeper, *deepTable, half > 4))
      return digit;
  }
  return table ? asLookup(cut, *table, false) : std::nullopt;
}

Digit CircuitBuilder::apply(llvm::ArrayRef<Digit> operands, DigitFunction function) {
  if (auto digit = tryApply(operands, function))
    return *digit;
  throw Unfit("a lookup needs a wider selector");
}

Digit CircuitBuilder::map(Digit operand, llvm::function_ref<int(int)> function) {
  return apply({operand}, [&](llvm::ArrayRef<int> values) { return function(values[0]); });
}

} // namespace lutc
