// The nodes that make GGSW bits, and those that choose or read by them.
#include "compiler/Circuit/CircuitBuilder.h"

#include <numeric>

namespace lutc {

using Kind = Node::Kind;

/// How many nodes a parity looks through. Each term that it finds adds to its noise.
constexpr int parityEffort = 48;

static llvm::SmallVector<Digit> asDigits(llvm::ArrayRef<NodeId> bits) {
  return llvm::map_to_vector(bits, [](NodeId bit) { return Digit{bit, 1, 0}; });
}

Digit CircuitBuilder::inputBit(int parameter, int position, bool inLevels) {
  return decisionOf({add(Kind::InputBit, {0, 1}, {}, {parameter, position, 0, 0, inLevels}).node});
}

/// Finds the nodes whose sum has the digit's parity, looking through sums and through the lookups
/// that only take a parity. So a chain of XORs costs nothing before a circuit bootstrap.
void CircuitBuilder::addParity(Digit digit, Cut &terms, bool &isOdd, int &effort) const {
  isOdd ^= digit.offset & 1;
  if (digit.scale % 2 == 0)
    return;
  const Node &node = nodeOf(digit);
  auto alternates = [&] {
    llvm::ArrayRef<int> table = node.table();
    return std::ranges::adjacent_find(table, [](int a, int b) { return (a - b) % 2 == 0; }) ==
           table.end();
  };
  bool isSum = node.kind == Kind::Sum;
  if ((isSum || (node.kind == Kind::Lookup && alternates())) &&
      effort >= int(node.operands.size())) {
    effort -= int(node.operands.size());
    isOdd ^= (isSum ? node.constant() : node.table()[0] - rangeOf(node.operands[0]).lo) & 1;
    for (Digit operand : node.operands)
      addParity(operand, terms, isOdd, effort);
  } else if (auto *place = llvm::lower_bound(terms, digit.node);
             place != terms.end() && *place == digit.node) {
    terms.erase(place);
  } else {
    terms.insert(place, digit.node);
  }
}

GgswBit CircuitBuilder::parityOf(Digit digit) {
  Cut terms;
  bool isOdd = false;
  int effort = parityEffort;
  addParity(digit, terms, isOdd, effort);
  if (terms.empty())
    return {.isNegated = isOdd};
  if (auto choice = asConstantChoice({terms[0], 1, 0}); terms.size() == 1 && choice &&
                                                        choice->bits.size() == 1 &&
                                                        !is(choice->bits[0], Kind::PublicBit)) {
    DiagramView::Node only = DiagramView(choice->nodes)[0];
    int low = choice->leaves[~only.low].offset, high = choice->leaves[~only.high].offset;
    return {(low - high) % 2 == 0 ? -1 : choice->bits[0].node, isOdd != (low % 2 != 0)};
  }
  auto operands =
      llvm::map_to_vector(terms, [&](NodeId term) { return Digit{term, zone.selectorSize(), 0}; });
  return {add(Kind::Bit, {0, 1}, operands, {1, 0, 1}).node, isOdd};
}

GgswBit CircuitBuilder::bitOf(Digit digit, llvm::function_ref<int(int)> function) {
  if (digit.isConstant())
    return {.isNegated = function(digit.offset) != 0};
  int boxes = 1 << zone.bitsPerBootstrap;
  Digit selector{digit.node, 1, 0};
  llvm::SmallVector<int> values =
      llvm::to_vector(llvm::seq_inclusive(rangeOf(selector).lo, rangeOf(selector).hi));
  // Parts of one digit then share its rotation, and need no lookup to split it.
  if (const Node &node = nodeOf(digit);
      node.kind == Kind::Lookup && int(node.table().size()) <= boxes) {
    selector = node.operands[0];
    values.assign(node.table().begin(), node.table().end());
  }
  assert(int(values.size()) <= boxes);

  bool isNegated = function(digit.scale * values[0] + digit.offset) != 0;
  llvm::SmallVector<int> payload{boxes};
  for (int value : values)
    payload.push_back((function(digit.scale * value + digit.offset) != 0) != isNegated);
  if (!llvm::is_contained(payload, 1))
    return {.isNegated = isNegated};
  selector = selector - rangeOf(selector).lo;
  if (values.size() == 2)
    return parityOf(selector + isNegated);
  return {add(Kind::Bit, {0, 1}, zone.selectorSize() / boxes * selector, payload).node, isNegated};
}

llvm::SmallVector<GgswBit> CircuitBuilder::bitsTogether(llvm::ArrayRef<Digit> digits) {
  auto fromZero = [&](NodeId node) { return Digit{node, 1, -circuit.nodes[node].range.lo}; };
  llvm::SmallVector<NodeId> waiting;
  for (Digit digit : digits) {
    if (digit.isConstant() || !groupedBits.try_emplace(digit.node).second)
      continue;
    // Alone, these two may have a bit already, or give one without being made.
    if (auto choice = asConstantChoice(digit);
        (!choice || choice->bits.size() > 1) && !is(digit, Kind::Lookup))
      waiting.push_back(digit.node);
    else
      groupedBits[digit.node] = bitOf(fromZero(digit.node), std::identity());
  }
  for (size_t first = 0; first < waiting.size(); first += zone.bitsPerBootstrap) {
    auto group = llvm::ArrayRef(waiting).drop_front(first).take_front(zone.bitsPerBootstrap);
    llvm::SmallVector<Digit> terms;
    for (auto [place, node] : llvm::enumerate(group))
      terms.push_back((1 << place) * fromZero(node));
    Digit whole = sum(terms);
    for (size_t place = 0; place < group.size(); ++place)
      groupedBits[group[place]] = bitOf(whole, [&](int value) { return value >> place & 1; });
  }
  return llvm::map_to_vector(digits, [&](Digit digit) {
    if (digit.isConstant())
      return GgswBit();
    return digit.scale > 0 ? groupedBits[digit.node] : !groupedBits[digit.node];
  });
}

Digit CircuitBuilder::choose(llvm::ArrayRef<NodeId> bits, llvm::ArrayRef<Digit> given,
                             llvm::ArrayRef<int> nodes) {
  llvm::SmallVector<Digit> leaves(given);
  int offset = 0, factor = 1;
  if (llvm::all_of(leaves, std::mem_fn(&Digit::isConstant))) {
    offset = leaves[0].offset;
    factor = 0;
    for (Digit leaf : leaves)
      if (int step = leaf.offset - offset)
        factor = std::gcd(factor, step) * ((factor ? factor : step) < 0 ? -1 : 1);
    for (Digit &leaf : leaves)
      leaf.offset = factor ? (leaf.offset - offset) / factor : 0;
  }
  Interval range = rangeOf(leaves[0]);
  for (Digit leaf : leaves)
    range = range.hull(rangeOf(leaf));
  llvm::SmallVector<Digit> operands = asDigits(bits);
  llvm::append_range(operands, leaves);
  llvm::SmallVector<int> payload{int(bits.size())};
  llvm::append_range(payload, nodes);
  return factor * add(Kind::Choice, range, operands, payload) + offset;
}

std::optional<ChoiceParts> CircuitBuilder::asConstantChoice(Digit digit) const {
  if (!is(digit, Kind::Choice))
    return std::nullopt;
  ChoiceParts parts = nodeOf(digit).choice();
  return llvm::all_of(parts.leaves, std::mem_fn(&Digit::isConstant)) ? std::optional(parts)
                                                                     : std::nullopt;
}

NodeId CircuitBuilder::read(llvm::ArrayRef<NodeId> bits, const digit::BitIndex &index,
                            int parameter, int stride) {
  llvm::SmallVector<int, 64> payload{parameter, stride, index.base};
  llvm::append_range(payload, index.weights);
  llvm::append_range(payload, index.fields);
  return add(Kind::Read, {0, 1}, asDigits(bits), payload).node;
}

Digit CircuitBuilder::entry(NodeId read, const TableBits &table, EntryDigit part, Interval range) {
  auto [place, isNew] = tableNumbers.try_emplace(table.identity(), circuit.tables.size());
  if (isNew)
    circuit.tables.push_back(table);
  return add(Kind::Entry, range, Digit{read, 1, 0},
             {place->second, part.shift, part.width, part.offset});
}

llvm::ArrayRef<int32_t> CircuitBuilder::keepTable(llvm::ArrayRef<int32_t> entries) {
  spend(entries.size() / 8);
  auto known = keptTables.find(entries);
  return known != keptTables.end() ? *known
                                   : *keptTables.insert(entries.copy(circuit.storage)).first;
}

Digit CircuitBuilder::entry(NodeId read, int position, Interval range) {
  return add(Kind::Entry, range, Digit{read, 1, 0}, position);
}

} // namespace lutc
