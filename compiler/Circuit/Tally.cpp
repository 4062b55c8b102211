// Sums in the exponent: each decision turns a polynomial by its value, so that the sum ends up as
// an index into a table, with no carry made on the way.
#include "compiler/Circuit/CircuitBuilder.h"

#include <llvm/ADT/MapVector.h>

namespace lutc {

using Kind = Node::Kind;

namespace {

/// A diagram with one leaf, which grows at its root.
struct Turning {
  /// Returns the decision's value where every bit is 0. The turns count from that.
  int add(ChoiceParts parts, int weight) {
    struct Reached {
      Branch branch;
      int value;
    };
    Branch below = root;
    llvm::SmallVector<Reached, 16> ofNodes;
    auto reach = [&](Branch at) {
      return isLeaf(at) ? Reached{below, weight * parts.leaves[~at].offset} : ofNodes[at];
    };
    llvm::SmallDenseMap<std::tuple<int, Branch, Branch, int>, Branch, 16> known;
    DiagramView view(parts.nodes);
    for (Branch i = 0; i < view.size(); ++i) {
      Reached low = reach(view[i].low), high = reach(view[i].high);
      int level = int(bits.size()) + view[i].bit, turn = high.value - low.value;
      auto [place, isNew] = known.try_emplace({level, low.branch, high.branch, turn}, turns.size());
      if (isNew) {
        nodes.append({level, low.branch, high.branch});
        turns.push_back(turn);
      }
      ofNodes.push_back({place->second, low.value});
    }
    llvm::append_range(bits, parts.bits);
    root = ofNodes.back().branch;
    return ofNodes.back().value;
  }

  llvm::SmallVector<Digit> bits;
  llvm::SmallVector<int> nodes, turns;
  Branch root = ~0;
};

} // namespace

NodeId CircuitBuilder::tally(llvm::ArrayRef<Digit> decisions, int capacity) {
  llvm::MapVector<NodeId, int> weights;
  int base = 0, size = 1;
  for (Digit decision : decisions) {
    weights[decision.node] += decision.scale;
    base += decision.offset - rangeOf(decision).lo;
    size += sizeOf(decision) - 1;
  }
  assert(size <= capacity);

  Turning turning;
  llvm::SmallVector<Digit> lastBits;
  llvm::SmallVector<int> distances;
  for (auto [node, weight] : weights) {
    ChoiceParts parts = circuit.nodes[node].choice();
    DiagramView view(parts.nodes);
    if (view.size() > 1 || is(parts.bits[0], Kind::PublicBit)) {
      base += turning.add(parts, weight);
      continue;
    }
    int low = weight * parts.leaves[~view[0].low].offset;
    base += low;
    lastBits.push_back(parts.bits[view[0].bit]);
    distances.push_back(weight * parts.leaves[~view[0].high].offset - low);
  }
  llvm::SmallVector<int> payload{base, size, capacity, int(turning.turns.size())};
  for (const auto *list : {&turning.nodes, &turning.turns, &distances})
    llvm::append_range(payload, *list);
  llvm::append_range(turning.bits, lastBits);
  return add(Kind::Tally, {0, 1}, turning.bits, payload).node;
}

std::optional<std::pair<NodeId, std::vector<int>>> CircuitBuilder::overTally(Digit digit) {
  if (digit.isConstant())
    return std::nullopt;
  const Node &node = nodeOf(digit);
  std::optional<std::pair<NodeId, std::vector<int>>> found;
  int constant = 0;
  if (node.kind == Kind::Sum && node.operands.size() == 1) {
    found = overTally(node.operands[0]);
    constant = node.constant();
  } else if (node.kind == Kind::Entry && is(node.operands[0], Kind::Tally)) {
    found.emplace(node.selector(), partsOfTally(node.selector()).size);
    for (auto [index, value] : llvm::enumerate(found->second))
      value = circuit.tables[node.entryPosition()].digit(index, node.entryDigit());
  }
  if (!found)
    return found;
  spend(found->second.size() / 2);
  for (int &value : found->second)
    value = digit.scale * std::clamp(value + constant, node.range.lo, node.range.hi) + digit.offset;
  return found;
}

} // namespace lutc
