// Functions of decisions, which take no rotation.
#include "compiler/Circuit/Composition.h"

namespace lutc {

using Kind = Node::Kind;

std::optional<Digit> CircuitBuilder::asDecision(Digit digit) {
  if (digit.isConstant() || asConstantChoice(digit))
    return digit;
  // A copy, since adding nodes moves them.
  Node node = nodeOf(digit);
  std::optional<Digit> inner;
  if (node.kind == Kind::Public)
    inner = decisionOf({add(Kind::PublicBit, {0, 1}, {}, node.slot()).node});
  else if (node.kind == Kind::Sum && node.operands.size() == 1)
    if (inner = asDecision(node.operands[0]); inner)
      inner = *inner + node.constant();
  return inner ? std::optional(digit.scale * *inner + digit.offset) : std::nullopt;
}

Digit CircuitBuilder::decisionOf(GgswBit bit) {
  Digit value = bit.isConstant()
                    ? Digit::constant(0)
                    : choose(bit.node, {Digit::constant(0), Digit::constant(1)}, {0, ~0, ~1});
  return bit.isNegated ? -1 * value + 1 : value;
}

size_t CircuitBuilder::nodesOf(Digit decision) const {
  return decision.isConstant() ? 0 : DiagramView(nodeOf(decision).choice().nodes).size();
}

Digit CircuitBuilder::decide(llvm::ArrayRef<Digit> decisions, DigitFunction function) {
  Composition composition(*this, decisions);
  llvm::SmallVector<int> values(decisions.size());
  auto build = [&](auto &self, size_t count) -> Branch {
    if (count == 0)
      return composition.leaf(function(values));
    return composition.on(count - 1, [&](int value) {
      values[count - 1] = value;
      return self(self, count - 1);
    });
  };
  return composition.finish(build(build, decisions.size()));
}

std::optional<Digit> CircuitBuilder::tryDecide(llvm::ArrayRef<Digit> operands,
                                               DigitFunction function, NodeId only) {
  Interval range = circuit.nodes[only].range;
  std::optional<Digit> decision = asDecision({only, 1, 0});
  if (!decision || (nodesOf(*decision) > nodesWorthABit && range.size() <= zone.selectorSize()))
    return std::nullopt;
  auto valueAt = [&](int value) {
    return function(llvm::map_to_vector(operands, [&](Digit operand) {
      return operand.scale * std::clamp(value, range.lo, range.hi) + operand.offset;
    }));
  };
  // Leaves that never occur take the value of one that does.
  int usual = unreachable;
  for (int value = range.lo; usual == unreachable && value <= range.hi; ++value)
    usual = valueAt(value);
  return decide(*decision, [&](llvm::ArrayRef<int> at) {
    int result = valueAt(at[0]);
    return result == unreachable ? usual : result;
  });
}

} // namespace lutc
