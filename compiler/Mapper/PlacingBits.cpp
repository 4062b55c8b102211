// The steps for GGSW bits, and for the reads and diagrams on them.
#include "compiler/Mapper/Placing.h"

#include <bit>

namespace lutc {

/// For reads, which are counted before the ring is known.
constexpr int typicalDegree = 2048;

/// The coefficients that a vertical packing runs through, for entries of so many digits.
static double coefficientsToRead(const digit::BitIndex &index, size_t digits) {
  size_t stride = std::bit_ceil(digits);
  double entries = std::min(index.last() - index.first() + 1.0, std::exp2(index.weights.size()));
  // Gaps within one polynomial save nothing.
  for (size_t i = 1; i < index.fieldCount(); ++i)
    if (auto [shift, width, lo, hi] = index.field(i); stride << shift >= typicalDegree)
      entries *= std::ldexp(hi - lo + 1, -width);
  return entries * double(stride);
}

/// The CMUXes that turn the polynomial that it chooses.
static size_t turnsToRead(const digit::BitIndex &index, size_t digits) {
  return llvm::count_if(index.weights, [&](int weight) {
    return std::abs(weight) * std::bit_ceil(digits) < typicalDegree;
  });
}

void Placing::defineBit(NodeId id, NoiseSource source, double taps, int depth) {
  NoiseForm made = NoiseForm::independent(source, {1});
  Variance added{taps * policy.cmuxNoise};
  define(id, NoiseForm::productsOf(std::array<const NoiseForm *, 1>{&made}, {added, added}), depth);
  result.demand.cmuxNoise = policy.cmuxNoise;
}

void Placing::placeInputBit(NodeId id) {
  defineBit(id, ++lastSource, 1, 0);
  result.demand.unpacksBits |= circuit.nodes[id].comesInLevels();
  ledgerAt(0).add(circuit.nodes[id].comesInLevels() ? &BatchWork::ggsws : &BatchWork::givenGgsws);
  result.steps.push_back({.nodes = {id}});
}

void Placing::placePublicBit(NodeId id) {
  define(id, {}, 0);
  result.demand.cmuxNoise = policy.cmuxNoise;
  result.steps.push_back({.nodes = {id}});
}

void Placing::placeBits(NodeId id) {
  if (!usage[id].isFirst)
    return;
  const Node &first = circuit.nodes[id];
  Step step{.kind = Step::Kind::Bits, .nodes = membersOf(id)};
  // The selector's margin has been scaled up with it.
  int ownBoxes = first.boxes();
  NoiseForm selector =
      quietSumOf(first.operands, step, policy.cap * std::pow(boxes, 2) / std::pow(ownBoxes, 2));
  Demand &demand = result.demand;
  (ownBoxes == 1 ? demand.parities : demand.splits)
      .add(selector.variance().value, selector.tail().value, origin.weight);
  demand.splitBoxes = std::max(demand.splitBoxes, ownBoxes);

  int depth = countSum(first.operands, step);
  BatchWork &batch = batchAt(depth);
  batch.outputs += origin.weight;
  batch.keySwitches[CircuitBootstraps] += origin.weight;
  batch.rotations[CircuitBootstraps] += origin.weight;
  batchAt(depth + 1).ggsws += origin.weight * double(step.nodes.size());
  result.bootstrappedBits += step.nodes.size();
  NoiseSource source = ++lastSource;
  for (NodeId member : step.nodes) {
    defineBit(member, source, usage[member].sharedNoise, depth + 1);
    values[member].rotations = origin.weight / float(step.nodes.size());
    release(circuit.nodes[member].operands);
  }
  result.steps.push_back(std::move(step));
}

void Placing::chargeBits(llvm::ArrayRef<Digit> bits) {
  BatchWork &work = result.byClass[origin.owner];
  for (Digit bit : bits) {
    if (circuit.nodes[bit.node].kind != Node::Kind::Bit)
      continue;
    double part = 1.0 / usage[bit.node].count;
    work.keySwitches[CircuitBootstraps] += part * values[bit.node].rotations;
    work.rotations[CircuitBootstraps] += part * values[bit.node].rotations;
    work.ggsws += part * circuit.originOf(bit.node).weight;
  }
}

NoiseForm Placing::diagramNoise(llvm::ArrayRef<Digit> bits, const NoiseForm &leaves,
                                double variance) {
  llvm::SmallVector<const NoiseForm *> parts{&leaves};
  for (Digit bit : bits)
    parts.push_back(&values[bit.node].noise);
  result.effort += 8 * parts.size();
  return NoiseForm::someOf(parts, {variance});
}

void Placing::placeRead(NodeId entry) {
  if (!usage[entry].isFirst)
    return;
  Step step{.kind = Step::Kind::Read, .nodes = membersOf(entry)};
  const Node &read = circuit.nodes[circuit.nodes[entry].selector()];
  ReadSource source = read.source();
  double variance = source.isClear() ? 0 : freshNoiseBound;
  for (Digit bit : read.operands)
    variance += values[bit.node].variance;
  NoiseForm noise = diagramNoise(read.operands, NoiseForm(), variance);

  int depth = depthOf(read.operands);
  Ledger ledger = ledgerAt(depth);
  size_t digits = source.isClear() ? step.nodes.size() : source.stride;
  ledger.add(&BatchWork::diagrams);
  ledger.add(&BatchWork::diagramBits, read.operands.size());
  ledger.add(&BatchWork::cmuxes, turnsToRead(source.index, digits));
  ledger.add(&BatchWork::coefficients, coefficientsToRead(source.index, digits));
  ledger.add(&BatchWork::taps, step.nodes.size());
  ledger.add(&BatchWork::outputs, step.nodes.size());
  chargeBits(read.operands);
  for (NodeId member : step.nodes) {
    define(member, noise, depth + 1);
    if (source.isClear())
      result.factors[member] = usage[member].divisor;
  }
  release(read.operands);
  ++result.techniques[Technique::VerticalPacking];
  result.steps.push_back(std::move(step));
}

double Placing::pathVariance(DiagramView view, llvm::ArrayRef<Digit> bits,
                             llvm::function_ref<double(size_t)> ofLeaf) {
  std::vector<double> ofNodes(view.size());
  auto varianceAt = [&](Branch at) { return isLeaf(at) ? ofLeaf(~at) : ofNodes[at]; };
  for (Branch i = 0; i < view.size(); ++i)
    ofNodes[i] = std::max(varianceAt(view[i].low), varianceAt(view[i].high)) +
                 values[bits[view[i].bit].node].variance;
  result.effort += 4 * ofNodes.size();
  return varianceAt(view.root());
}

void Placing::countDiagram(int depth, DiagramView view, llvm::ArrayRef<Digit> bits,
                           size_t distances, double times) {
  auto isPublic = [&](size_t bit) {
    return circuit.nodes[bits[bit].node].kind == Node::Kind::PublicBit;
  };
  Ledger ledger = ledgerAt(depth);
  for (BatchWork *work : {&ledger.batch, &ledger.ofClass})
    work->addDiagram(view, bits.size(), distances, isPublic, times * ledger.weight);
  chargeBits(bits);
}

void Placing::placeTally(NodeId entry) {
  if (!usage[entry].isFirst)
    return;
  Step step{.kind = Step::Kind::Tally, .nodes = membersOf(entry)};
  TallyParts parts = circuit.nodes[circuit.nodes[entry].selector()].tally();
  double variance = pathVariance(parts.view(), parts.bits, [](size_t) { return 0.0; });
  for (Digit bit : parts.bits.take_back(parts.distances.size()))
    variance += values[bit.node].variance;
  NoiseForm noise = diagramNoise(parts.bits, NoiseForm(), variance);

  size_t sideBySide = std::min<size_t>(step.nodes.size(), parts.capacity / parts.size);
  int &degree = result.demand.leastDegree;
  degree = std::max(degree, int(std::bit_ceil(sideBySide * parts.size)));
  int depth = depthOf(parts.bits);
  countDiagram(depth, parts.view(), parts.bits, parts.distances.size(),
               double(llvm::divideCeil(step.nodes.size(), sideBySide)));
  ledgerAt(depth).add(&BatchWork::taps, step.nodes.size());
  ledgerAt(depth).add(&BatchWork::outputs, step.nodes.size());
  for (NodeId member : step.nodes) {
    define(member, noise, depth + 1);
    result.factors[member] = usage[member].divisor;
  }
  release(parts.bits);
  ++result.techniques[Technique::CmuxDiagram];
  result.steps.push_back(std::move(step));
}

void Placing::placeChoice(NodeId id) {
  const Node &node = circuit.nodes[id];
  auto [bits, leaves, nodes] = node.choice();
  std::vector<NoiseForm> entries = quietEntries(leaves);
  double variance = pathVariance(DiagramView(nodes), bits,
                                 [&](size_t leaf) { return entries[leaf].variance().value; });
  int depth = depthOf(node.operands);
  countDiagram(depth, DiagramView(nodes), bits, 0, 1);
  ledgerAt(depth).add(&BatchWork::taps);
  ledgerAt(depth).add(&BatchWork::outputs);
  define(id, diagramNoise(bits, anyOf(entries), variance), depth + 1);
  if (llvm::all_of(leaves, std::mem_fn(&Digit::isConstant)))
    result.factors[id] = usage[id].divisor;
  release(node.operands);
  ++result.techniques[Technique::CmuxDiagram];
  result.steps.push_back({.kind = Step::Kind::Choice, .nodes = {id}});
}

} // namespace lutc
