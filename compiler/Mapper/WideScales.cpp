#include "compiler/Mapper/WideScales.h"

#include <llvm/ADT/STLExtras.h>

namespace lutc {

using Kind = Node::Kind;

/// What the inputs together may add to a window.
constexpr double freshShare = 4;

WideScales::WideScales(const Circuit &circuit, llvm::ArrayRef<NodeId> live, int phaseBits,
                       llvm::function_ref<int(NodeId)> weightOf, int leastInputBits)
    : circuit(circuit) {
  for (NodeId id : live) {
    const Node &node = circuit.nodes[id];
    bool isInput = node.kind == Kind::Input || node.kind == Kind::WideInput;
    if (isInput && node.input().phaseBits > phaseBits)
      parameters[node.input().parameter] = node.input().phaseBits;
    if (node.kind == Kind::Window)
      scales.resize(circuit.nodes.size());
  }
  if (isEmpty())
    return;
  findBits(live, leastInputBits);
  for (NodeId id : llvm::reverse(live))
    findGains(id, weightOf(id));
}

/// A term that is a multiple of a power of two needs that many fewer bits than its sum.
void WideScales::findBits(llvm::ArrayRef<NodeId> live, int leastInputBits) {
  auto need = [](int &bits, int least) { bits = std::max(bits, least); };
  for (NodeId id : llvm::reverse(live)) {
    const Node &node = circuit.nodes[id];
    if (node.kind == Kind::WideInput)
      need(parameters[node.input().parameter],
           std::max({bitsOf(id), node.input().phaseBits, leastInputBits}));
    for (auto [i, operand] : llvm::enumerate(node.operands))
      if (node.kind == Kind::Window)
        need(scales[operand.node].bits, node.windowBits());
      else if (node.kind == Kind::Product || node.kind == Kind::WideScale)
        need(scales[operand.node].bits, bitsOf(id));
      else if (node.kind == Kind::WideSum)
        need(scales[operand.node].bits, bitsOf(id) - std::countr_zero(node.wideWeight(i)));
  }
  for (NodeId id : live)
    if (circuit.nodes[id].kind == Kind::WideInput)
      scales[id].bits = inputBits(circuit.nodes[id].input().parameter);
}

int WideScales::mostBits() const {
  return isEmpty() ? 0 : std::ranges::max(scales, {}, &Scale::bits).bits;
}

double WideScales::freshNoiseOf(NodeId input) const { return freshShare / gainOf(input); }

double WideScales::freshNoise() const {
  double least = std::numeric_limits<double>::infinity();
  for (NodeId id = 0; id < NodeId(scales.size()); ++id)
    if (circuit.nodes[id].kind == Kind::WideInput && gainOf(id) > 0)
      least = std::min(least, freshNoiseOf(id));
  return least;
}

int64_t WideScales::multiplier(NodeId user, size_t operand) const {
  const Node &node = circuit.nodes[user];
  int bits = bitsOf(node.operands[operand].node);
  if (node.kind != Kind::WideSum)
    return int64_t(1) << (bits - (node.kind == Kind::Window ? node.windowBits() : bitsOf(user)));
  // The weight as a fraction of a turn, and then in the operand's units. Whole turns drop out.
  return int64_t(node.wideWeight(operand) << (64 - bitsOf(user))) >> (64 - bits);
}

void WideScales::findGains(NodeId id, double weight) {
  const Node &node = circuit.nodes[id];
  double gain = gainOf(id);
  if (node.kind == Kind::Window)
    gain = weight * weight;
  else if (node.kind == Kind::Product)
    gain *= productGain(bitsOf(id));
  else if (node.kind == Kind::WideScale)
    gain *= std::pow(node.bound(), 2);
  else if (node.kind != Kind::WideSum)
    return;
  // Inputs have an allowance of their own.
  std::array<double, 2> totals{};
  auto totalOf = [&](Digit operand) -> double & {
    return totals[circuit.nodes[operand.node].kind == Kind::WideInput];
  };
  // The errors of products are not known to be independent, so their deviations add.
  double ofProducts = 0;
  for (auto [i, operand] : llvm::enumerate(node.operands))
    if (Kind kind = circuit.nodes[operand.node].kind; kind == Kind::Product)
      ofProducts += std::abs(double(multiplier(id, i)));
    else if (kind != Kind::WidePublic)
      totalOf(operand) += std::pow(double(multiplier(id, i)), 2);
  totals[0] += ofProducts * ofProducts;
  for (Digit operand : node.operands)
    scales[operand.node].gain = std::max({gainOf(operand.node), gain * totalOf(operand), 1.0});
}

} // namespace lutc
