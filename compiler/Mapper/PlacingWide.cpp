// The steps for wide values. Each source of noise is made as quiet as its gain requires.
#include "compiler/Mapper/Placing.h"

namespace lutc {

using Kind = Node::Kind;

NoiseForm Placing::freshNoise(const Node &input) {
  int finer = std::max(scales.inputBits(input.input().parameter) - zone.selectorBits - 1, 0);
  result.demand.freshNoise =
      std::min(result.demand.freshNoise, std::ldexp(freshNoiseBound, -2 * finer));
  return NoiseForm::independent(++lastSource, {freshNoiseBound});
}

NoiseForm Placing::wideSumOf(NodeId id, bool isLoose) {
  llvm::ArrayRef<Digit> operands = circuit.nodes[id].operands;
  std::vector<NoiseForm> loose(isLoose ? operands.size() : 0);
  llvm::SmallVector<NoiseForm::Scaled, 16> parts;
  for (auto [i, operand] : llvm::enumerate(operands)) {
    const NoiseForm *noise = &values[operand.node].noise;
    if (isLoose)
      noise = &(loose[i] = noise->scaledByAtMost(1));
    parts.push_back({double(scales.multiplier(id, i)), noise});
  }
  result.effort += 4 * parts.size();
  return NoiseForm::sum(parts);
}

void Placing::placeWide(NodeId id) {
  const Node &node = circuit.nodes[id];
  int depth = depthOf(node.operands);
  Ledger ledger = ledgerAt(depth);
  NoiseForm noise = wideSumOf(id, node.kind == Kind::Product);
  if (node.kind == Kind::WideInput) {
    double allowed = scales.freshNoiseOf(id);
    result.demand.freshNoise = std::min(result.demand.freshNoise, allowed);
    noise = NoiseForm::independent(++lastSource, {allowed});
    ledger.add(&BatchWork::inputs);
  } else if (node.kind == Kind::Product) {
    int bits = scales.bitsOf(id), pairs = int(node.operands.size() / 2);
    double allowed = policy.liftNoise / scales.gainOf(id);
    result.demand.addProduct(bits, pairs, allowed / productInflation);
    noise = noise.scaledByAtMost(std::sqrt(productGain(bits)));
    noise.add(1, NoiseForm::independent(++lastSource, {allowed}));
    noise = noise.scaledByAtMost(1);
    ledger.batch.addProduct(pairs, ledger.weight);
    ledger.ofClass.addProduct(pairs, ledger.weight);
    ++result.techniques[Technique::TensorProduct];
    ++depth;
  } else {
    if (node.kind == Kind::WideScale)
      noise = noise.scaledByAtMost(node.bound());
    ledger.add(&BatchWork::terms, node.operands.size());
    ledger.add(&BatchWork::outputs);
  }
  if (node.kind == Kind::Window)
    countStep(node);
  define(id, std::move(noise), depth);
  release(node.operands);
  result.steps.push_back({.kind = Step::Kind::Wide, .nodes = {id}});
}

void Placing::placeLift(NodeId id) {
  const Node &node = circuit.nodes[id];
  Step step{.kind = Step::Kind::Wide, .nodes = {id}};
  // No key is as quiet as the upper bound.
  step.quietness =
      int(std::clamp(std::ceil(std::log2(scales.gainOf(id) / policy.liftNoise) / 2), 0.0, 64.0));
  int depth = rotateBy(node.selector(), step);
  ledgerAt(depth - 1).add(&BatchWork::taps);
  ledgerAt(depth - 1).add(&BatchWork::outputs);
  define(id, NoiseForm::independent(++lastSource, {std::exp2(-2 * step.quietness)}), depth);
  release(node.operands);
  ++result.techniques[Technique::Direct];
  countStep(node);
  result.steps.push_back(std::move(step));
}

} // namespace lutc
