#include "compiler/Mapper/Placement.h"

#include "compiler/Circuit/TestVector.h"
#include "compiler/Mapper/Placing.h"

#include <numeric>

namespace lutc {

using Kind = Node::Kind;

Placer::Placer(const Circuit &circuit, const Zone &zone, const PlanOptions &options,
               size_t classCount)
    : circuit(circuit), zone(zone), options(options), classCount(classCount),
      usage(circuit.nodes.size()) {
  findUses();
  findGroups();
  findProducts();
  scales.emplace(wideScalesWith(0));
}

WideScales Placer::wideScalesWith(int inputBits) const {
  return {circuit, live, zone.selectorBits + 1, [&](NodeId id) { return usage[id].largestWeight; },
          inputBits};
}

void Placer::findUses() {
  auto use = [&](Digit digit) {
    if (digit.isConstant())
      return;
    ++usage[digit.node].count;
    usage[digit.node].divisor = std::gcd(usage[digit.node].divisor, digit.scale);
    usage[digit.node].largestWeight =
        std::max(usage[digit.node].largestWeight, std::abs(digit.scale));
  };
  for (auto [i, result] : llvm::enumerate(circuit.results)) {
    use(result);
    if (result.isConstant())
      continue;
    Usage &own = usage[result.node];
    own.resultScale = std::max(own.resultScale, std::abs(result.scale));
    own.isLastingResult |= circuit.isLastingResult[i];
  }
  for (NodeId id : circuit.exports)
    usage[id].count = 1;
  for (NodeId id = circuit.nodes.size(); id-- > 0;) {
    if (usage[id].count == 0)
      continue;
    live.push_back(id);
    // A public factor is read from its slot, not as a ciphertext.
    const Node &node = circuit.nodes[id];
    llvm::for_each(node.operands.drop_back(node.kind == Kind::Scale), use);
  }
  std::reverse(live.begin(), live.end());
  // A result that is a multiple of what its table gives may need a refresh, and that reads the
  // plain value.
  for (NodeId id : live)
    if (usage[id].resultScale > usage[id].divisor)
      usage[id].divisor = 1;
}

bool Placer::sharesWork(const Node &pick) const {
  return zone.sharedPicks != SharedPicks::None && usage[pick.selector()].pickRotations > 1;
}

void Placer::findProducts() {
  auto hasProduct = [&](Digit digit) {
    return !digit.isConstant() && usage[digit.node].hasProduct;
  };
  for (NodeId id : live) {
    const Node &node = circuit.nodes[id];
    usage[id].hasProduct =
        node.kind == Kind::Product ||
        (node.kind == Kind::Pick && sharesWork(node) && zone.sharedPicks == SharedPicks::Ggsw) ||
        (node.kind != Kind::Bit &&
         llvm::any_of(node.operands.drop_front(node.rotates()), hasProduct));
  }
}

void Placer::findGroups() {
  struct Group {
    NodeId first = -1, last = -1;
    size_t entries = 0;
  };
  llvm::DenseMap<std::pair<NodeId, int>, Group> open;
  for (NodeId id : live) {
    const Node &node = circuit.nodes[id];
    if ((!node.rotates() && node.kind != Kind::Entry) || node.kind == Kind::Lift)
      continue;
    if (node.kind == Kind::Bit) {
      int boxes = node.boxes();
      usage[id].sharedNoise = sharedForm(0, node.table(), boxes).variance().value;
      // A parity is the only bit that its selector has.
      if (boxes == 1)
        continue;
    }
    Group &group = open[{node.selector(), int(node.kind)}];
    bool joins = group.first >= 0;
    if (node.kind == Kind::Pick) {
      // The rotation runs where its first pick stands, so it can take only entries made before.
      joins = joins && group.entries + node.operands.size() - 1 <= size_t(zone.selectorSize()) &&
              llvm::all_of(node.operands, [&](Digit entry) { return entry.node < group.first; });
    } else if (node.kind == Kind::Lookup) {
      usage[id].isFullDomain = !negacyclicSum(node.table(), zone.selectorSize());
      usage[id].sharedNoise = sharedForm(0, node, zone, usage[id].isFullDomain).variance().value;
    }
    if (joins) {
      usage[group.last].next = id;
      usage[id].isFirst = false;
    } else {
      group = {id};
      usage[node.selector()].pickRotations += node.kind == Kind::Pick;
    }
    group.last = id;
    group.entries += node.operands.size() - 1;
  }
}

llvm::hash_code Placer::fingerprint() const {
  std::vector<int> numbers(circuit.nodes.size());
  llvm::hash_code hash(0);
  auto add = [&](llvm::ArrayRef<Digit> digits) {
    for (Digit digit : digits)
      hash = llvm::hash_combine(hash, digit.isConstant() ? -1 : numbers[digit.node], digit.scale,
                                digit.offset);
  };
  for (auto [number, id] : llvm::enumerate(live)) {
    const Node &node = circuit.nodes[id];
    numbers[id] = int(number);
    bool isUnknown = node.kind == Kind::StandIn || node.kind == Kind::Import;
    hash = llvm::hash_combine(hash, node.kind, node.range.lo, node.range.hi,
                              node.stepOf.value_or(Technique::Direct),
                              isUnknown ? llvm::ArrayRef<int>() : node.payload);
    add(node.operands);
  }
  add(circuit.results);
  return hash;
}

void Placer::markOwners(std::vector<bool> &classes) const {
  for (NodeId id : live)
    classes[circuit.originOf(id).owner] = true;
}

Placement Placer::place(const NoisePolicy &policy) const {
  return Placing(*this, policy).run(live);
}

} // namespace lutc
