// The sweep's steps for GGSW bits, and for the reads and diagrams on them.
#include "compiler/Lowering/Cmux.h"
#include "compiler/Planner/Sweep.h"

namespace lutc {

void Sweep::defineBit(NodeId id, NoiseSource source, double taps, int depth) {
  NoiseForm made = NoiseForm::independent(source, {1});
  Variance added{taps * policy.cmuxNoise};
  define(id, NoiseForm::productsOf(std::array<const NoiseForm *, 1>{&made}, {added, added}), depth);
  result.demand.cmuxNoise = policy.cmuxNoise;
}

void Sweep::placeInputBit(NodeId id) {
  defineBit(id, ++lastSource, 1, 0);
  result.demand.unpacksBits = configuration.inputForm == Form::GgswPacked;
  ++(result.demand.unpacksBits ? batchAt(0).ggsws : batchAt(0).givenGgsws);
  result.steps.push_back({.nodes = {id}});
}

void Sweep::placeBits(NodeId id) {
  if (!usage[id].isFirst)
    return;
  const Node &first = circuit.nodes[id];
  Step step{.kind = Step::Kind::Bits, .nodes = membersOf(id)};
  // The selector's margin has been scaled up with it.
  int ownBoxes = first.numbers[0];
  NoiseForm selector =
      quietSumOf(first.operands, step, policy.cap * std::pow(boxes, 2) / std::pow(ownBoxes, 2));
  Demand &demand = result.demand;
  (ownBoxes == 1 ? demand.parities : demand.splits)
      .add(selector.variance().value, selector.tail().value);
  demand.splitBoxes = std::max(demand.splitBoxes, ownBoxes);

  int depth = countSum(first.operands, step);
  BatchWork &batch = batchAt(depth);
  ++batch.outputs;
  ++batch.keySwitches.back();
  ++batch.rotations.back();
  batchAt(depth + 1).ggsws += step.nodes.size();
  result.bootstrappedBits += step.nodes.size();
  NoiseSource source = ++lastSource;
  for (NodeId member : step.nodes) {
    defineBit(member, source, usage[member].sharedNoise, depth + 1);
    release(circuit.nodes[member].operands);
  }
  result.steps.push_back(std::move(step));
}

NoiseForm Sweep::diagramNoise(llvm::ArrayRef<Digit> bits, const NoiseForm &leaves,
                              double variance) {
  llvm::SmallVector<const NoiseForm *> parts{&leaves};
  for (Digit bit : bits)
    parts.push_back(&values[bit.node].noise);
  result.effort += 8 * parts.size();
  return NoiseForm::someOf(parts, {variance});
}

void Sweep::placeRead(NodeId entry) {
  if (!usage[entry].isFirst)
    return;
  Step step{.kind = Step::Kind::Read, .nodes = membersOf(entry)};
  const Node &read = circuit.nodes[circuit.nodes[entry].selector()];
  ReadNumbers numbers(read);
  double variance = numbers.isClear() ? 0 : freshNoiseBound;
  for (Digit bit : read.operands)
    variance += values[bit.node].variance;
  NoiseForm noise = diagramNoise(read.operands, NoiseForm(), variance);

  int depth = depthOf(read.operands);
  BatchWork &batch = batchAt(depth);
  size_t digits = numbers.isClear() ? step.nodes.size() : numbers.stride;
  ++batch.diagrams;
  batch.cmuxes += turnsToRead(numbers.index, digits);
  batch.coefficients += coefficientsToRead(numbers.index, digits);
  batch.taps += step.nodes.size();
  batch.outputs += step.nodes.size();
  for (NodeId member : step.nodes) {
    define(member, noise, depth + 1);
    if (numbers.isClear())
      result.factors[member] = usage[member].divisor;
  }
  release(read.operands);
  ++result.techniques[Technique::VerticalPacking];
  result.steps.push_back(std::move(step));
}

void Sweep::placeChoice(NodeId id) {
  const Node &node = circuit.nodes[id];
  auto [bits, leaves, nodes] = ChoiceParts(node);
  std::vector<NoiseForm> entries = quietEntries(leaves);
  DiagramView view(nodes);
  std::vector<double> ofNodes(view.size());
  size_t leafLoads = 0;
  auto varianceAt = [&](Branch at) {
    leafLoads += isLeaf(at);
    return isLeaf(at) ? entries[~at].variance().value : ofNodes[at];
  };
  for (Branch i = 0; i < view.size(); ++i)
    ofNodes[i] = std::max(varianceAt(view[i].low), varianceAt(view[i].high)) +
                 values[bits[view[i].bit].node].variance;
  result.effort += 4 * ofNodes.size();

  int depth = depthOf(node.operands);
  BatchWork &batch = batchAt(depth);
  ++batch.diagrams;
  batch.cmuxes += ofNodes.size();
  batch.leaves += leafLoads;
  ++batch.taps;
  ++batch.outputs;
  define(id, diagramNoise(bits, anyOf(entries), ofNodes.back()), depth + 1);
  release(node.operands);
  ++result.techniques[Technique::CmuxDiagram];
  result.steps.push_back({.kind = Step::Kind::Choice, .nodes = {id}});
}

} // namespace lutc
