#include "compiler/Planner/Placement.h"

#include "compiler/Lowering/TestVector.h"
#include "runtime/model/NoiseForm.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace lutc {

using Kind = Node::Kind;

/// Every result of a rotation is in memory at once, so a large tree's first level takes several.
constexpr size_t maxSharedTables = 512;
constexpr int maxSpread = 16;
/// Refreshing a value that is hardly noisier than a refreshed one gains nothing.
constexpr double leastWorthRefreshing = 1.5;

static NoiseForm sharedForm(NoiseSource source, const Node &lookup,
                            const Configuration &configuration, bool isFullDomain) {
  int boxes = configuration.selectorSize();
  std::vector<int> moved;
  if (isFullDomain && configuration.fullDomain == Configuration::FullDomain::Chain)
    moved = interleaveHalves(lookup.numbers, boxes);
  boxes <<= isFullDomain;
  llvm::SmallVector<NoiseTap, 16> taps;
  for (BoxTap tap : multiValueTaps(moved.empty() ? lookup.numbers : llvm::ArrayRef(moved), boxes))
    taps.push_back({double(tap.box) / boxes, double(tap.weight)});
  return NoiseForm::extractedBound(source, taps);
}

Placer::Placer(const Circuit &circuit, const Configuration &configuration,
               const PlanOptions &options)
    : circuit(circuit), configuration(configuration), options(options),
      usage(circuit.nodes.size()) {
  findUses();
  findGroups();
}

void Placer::findUses() {
  auto use = [&](Digit digit) {
    if (digit.isConstant())
      return;
    ++usage[digit.node].count;
    usage[digit.node].divisor = std::gcd(usage[digit.node].divisor, digit.scale);
  };
  for (Digit result : circuit.results) {
    use(result);
    if (!result.isConstant())
      usage[result.node].resultScale =
          std::max(usage[result.node].resultScale, std::abs(result.scale));
  }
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

void Placer::findGroups() {
  struct Group {
    NodeId first = -1, last = -1;
    size_t entries = 0;
  };
  llvm::DenseMap<std::pair<NodeId, int>, Group> open;
  for (NodeId id : live) {
    const Node &node = circuit.nodes[id];
    if (!node.rotates())
      continue;
    Group &group = open[{node.selector(), int(node.kind)}];
    bool joins = group.first >= 0;
    if (node.kind == Kind::Pick) {
      // The rotation runs where its first pick stands, so it can take only entries made before.
      joins = joins &&
              group.entries + node.operands.size() - 1 <= size_t(configuration.selectorSize()) &&
              llvm::all_of(node.operands, [&](Digit entry) { return entry.node < group.first; });
    } else {
      usage[id].isFullDomain = !negacyclicSum(node.numbers, configuration.selectorSize());
      usage[id].sharedNoise =
          sharedForm(0, node, configuration, usage[id].isFullDomain).variance().value;
    }
    if (joins) {
      usage[group.last].next = id;
      usage[id].isFirst = false;
    } else {
      group = {id};
    }
    group.last = id;
    group.entries += node.operands.size() - 1;
  }
}

/// One pass in program order, tracking each value's noise by source.
class Placer::Sweep {
public:
  Sweep(const Placer &placer, const NoisePolicy &policy)
      : circuit(placer.circuit), configuration(placer.configuration), options(placer.options),
        usage(placer.usage), policy(policy), boxes(configuration.selectorSize()),
        values(usage.size()) {
    result.factors.assign(usage.size(), 1);
    result.demand = {.boxes = boxes, .narrowBoxes = policy.narrowBoxes};
    result.effort = usage.size();
  }

  Placement run(llvm::ArrayRef<NodeId> live) {
    for (NodeId id : live) {
      const Node &node = circuit.nodes[id];
      if (node.kind == Kind::Lookup)
        placeLookup(id);
      else if (node.kind != Kind::Pick)
        placeLinear(id);
      else if (usage[id].isFirst)
        placePick(id);
    }
    for (auto [position, digit] : llvm::enumerate(circuit.results))
      placeResult(position, digit);
    return std::move(result);
  }

private:
  struct Value {
    NoiseForm noise;
    double variance = 0;
    int depth = 0, uses = 0;
    /// Where it is one coefficient of a rotation: which, as a share of N.
    std::optional<std::pair<NoiseSource, float>> coefficient;
    /// As a selector: the source of its multi-value rotations, which all have the same error.
    NoiseSource sharedSource = 0;
    bool isSwitched = false, isFolded = false;
  };

  BatchWork &batchAt(int depth) {
    result.batches.resize(std::max<size_t>(result.batches.size(), depth + 1));
    return result.batches[depth];
  }

  void define(NodeId id, NoiseForm noise, int depth) {
    result.effort += 24 + 2 * noise.termCount();
    double variance = noise.variance().value;
    values[id] = {std::move(noise), variance, depth, values[id].uses};
  }

  /// Forms are large, so each goes when its last user has been placed.
  void release(llvm::ArrayRef<Digit> operands) {
    for (Digit operand : operands)
      if (!operand.isConstant() && ++values[operand.node].uses == usage[operand.node].count)
        values[operand.node].noise = {};
  }

  double weightOf(Digit digit) const { return digit.scale / result.factors[digit.node]; }

  double varianceOf(Digit digit) const {
    return digit.isConstant() ? 0 : weightOf(digit) * weightOf(digit) * values[digit.node].variance;
  }

  static NoiseForm coefficientForm(NoiseSource source, double position, int count = 1) {
    llvm::SmallVector<NoiseTap, maxSpread> taps;
    for (int i = 0; i < count; ++i)
      taps.push_back({position + i * 0x1p-20, 1});
    return NoiseForm::extractedBound(source, taps);
  }

  /// Counts a rotation by the node's present value, and returns the depth of its results.
  int rotateBy(NodeId selector, const Step &step, int earliest = 0) {
    Value &value = values[selector];
    int depth = std::max(value.depth, earliest);
    Demand &demand = result.demand;
    if (step.isNarrow) {
      double factor = double(boxes) / policy.narrowBoxes;
      demand.narrow.add(factor * factor * value.variance);
      ++batchAt(depth).keySwitches[1];
    } else if (step.isFullDomain) {
      bool isChain = configuration.fullDomain == Configuration::FullDomain::Chain;
      if (!std::exchange(value.isFolded, true)) {
        (isChain ? demand.standard : demand.fullDomain).add(value.variance);
        ++result.techniques[isChain ? Technique::FullDomainChain : Technique::EvalFunc];
        ++batchAt(depth).rotations[0];
        ++batchAt(depth).keySwitches[0];
        ++batchAt(depth + 1).keySwitches[0];
      }
      demand.fullDomain.add(std::pow(std::sqrt(value.variance) + 1, 2));
      ++depth;
    } else {
      demand.standard.add(value.variance);
      batchAt(depth).keySwitches[0] += !std::exchange(value.isSwitched, true);
    }
    ++batchAt(depth).rotations[step.isNarrow];
    return depth + 1;
  }

  bool fitsNarrow(NodeId selector) const {
    return circuit.nodes[selector].range.size() <= policy.narrowBoxes;
  }

  /// The noise of a refresh by the step that this adds.
  NoiseForm addRefresh(Step::Kind kind, int subject, NodeId selector, int scale, int &depth) {
    Step step{.kind = kind, .isNarrow = fitsNarrow(selector), .nodes = {subject}};
    NoiseForm noise = coefficientForm(++lastSource, 0);
    if (options.avoid.contains(Technique::Direct)) {
      step.method = Technique::MultiValue;
      step.isNarrow = false;
      std::vector<int> table;
      for (int i = 0; i < circuit.nodes[selector].range.size(); ++i)
        table.push_back(i * scale);
      noise = sharedForm(sharedSourceOf(selector), {.numbers = table}, configuration, false);
    }
    depth = rotateBy(selector, step);
    ++result.techniques[step.method];
    ++result.refreshes;
    result.steps.push_back(std::move(step));
    return noise;
  }

  bool canRefresh(Digit digit) const {
    if (digit.isConstant() || result.factors[digit.node] != 1)
      return false;
    // With multi-value alone, a refresh is itself noisy.
    int size = circuit.nodes[digit.node].range.size();
    double floor = options.avoid.contains(Technique::Direct) ? size * size : 1;
    return size <= boxes && values[digit.node].variance > leastWorthRefreshing * floor;
  }

  void refresh(NodeId id) {
    int depth = 0;
    NoiseForm noise = addRefresh(Step::Kind::Refresh, id, id, 1, depth);
    define(id, std::move(noise), depth);
  }

  NoiseForm sumOf(llvm::ArrayRef<Digit> terms, Step &step) {
    step.spread.clear();
    llvm::SmallVector<NoiseForm::Scaled, 16> parts;
    std::vector<NoiseForm> spread;
    spread.reserve(policy.spreads ? terms.size() : 0);
    for (auto [i, term] : llvm::enumerate(terms)) {
      const Value &value = values[term.node];
      int size = std::abs(int(weightOf(term)));
      if (policy.spreads && value.coefficient && size > 1 && size <= maxSpread) {
        spread.push_back(
            coefficientForm(value.coefficient->first, value.coefficient->second, size));
        parts.push_back({weightOf(term) / size, &spread.back()});
        step.spread.push_back(i);
      } else {
        parts.push_back({weightOf(term), &value.noise});
      }
    }
    return NoiseForm::sum(parts);
  }

  /// Refreshes the terms that weigh most, until the sum is under the cap or none can be helped.
  NoiseForm quietSumOf(llvm::ArrayRef<Digit> terms, Step &step) {
    while (true) {
      NoiseForm noise = sumOf(terms, step);
      if (noise.variance().value <= policy.cap)
        return noise;
      const Digit *worst = nullptr;
      for (const Digit &term : terms)
        if (canRefresh(term) && (!worst || varianceOf(term) > varianceOf(*worst)))
          worst = &term;
      if (!worst || varianceOf(*worst) * terms.size() * terms.size() * 4 < policy.cap)
        return noise;
      refresh(worst->node);
    }
  }

  void placeLinear(NodeId id) {
    const Node &node = circuit.nodes[id];
    Step step{.nodes = {id}};
    llvm::ArrayRef<Digit> operands = node.operands.drop_back(node.kind == Kind::Scale);
    NoiseForm noise;
    if (node.kind == Kind::Input)
      noise = policy.interface ? NoiseForm::loose(std::sqrt(*policy.interface))
                               : NoiseForm::independent(++lastSource, {freshNoiseBound});
    else if (node.kind == Kind::Sum)
      noise = quietSumOf(operands, step);
    else if (node.kind == Kind::Scale)
      noise = values[operands[0].node].noise.scaledByAtMost(std::abs(weightOf(operands[0])));

    int depth = 0;
    for (Digit operand : operands)
      depth = std::max(depth, values[operand.node].depth);
    // Inputs are read where they lie.
    batchAt(depth).terms += operands.size();
    batchAt(depth).outputs += node.kind != Kind::Input;
    for (int term : step.spread) {
      int size = std::abs(int(weightOf(operands[term])));
      result.demand.tapOffset = std::max(result.demand.tapOffset, size / 2);
      batchAt(depth).taps += size;
      ++result.techniques[Technique::MultiValueExtract];
    }
    define(id, std::move(noise), depth);
    release(operands);
    result.steps.push_back(std::move(step));
  }

  llvm::SmallVector<int, 2> membersOf(NodeId first) const {
    llvm::SmallVector<int, 2> members;
    for (NodeId id = first; id >= 0; id = usage[id].next)
      members.push_back(id);
    return members;
  }

  bool isQuietWhenShared(NodeId id) const {
    double noise = usage[id].sharedNoise, scale = usage[id].resultScale;
    return noise <= policy.cap / 2 && (!policy.interface || !policy.limitsResults ||
                                       noise * scale * scale <= *policy.interface);
  }

  /// Divides the lookups on one selector among rotations, each placed at its first lookup.
  void divide(llvm::ArrayRef<int> lookups, bool isFullDomain) {
    if (lookups.empty())
      return;
    size_t size = circuit.nodes[lookups[0]].numbers.size();
    size_t sideBySide = isFullDomain || options.avoid.contains(Technique::ManyLut) ||
                                options.use.contains(Technique::Direct)
                            ? 1
                            : std::max<size_t>(boxes / size, 1);
    bool onlyShared = options.avoid.contains(Technique::Direct);
    bool prefersSideBySide =
        (lookups.size() <= sideBySide && !options.use.contains(Technique::MultiValue)) ||
        (sideBySide > 1 && options.use.contains(Technique::ManyLut));
    llvm::SmallVector<int> shared, quiet;
    for (NodeId id : lookups)
      (configuration.multiValue && !prefersSideBySide && isQuietWhenShared(id) ? shared : quiet)
          .push_back(id);
    if (shared.size() == 1)
      quiet.insert(llvm::lower_bound(quiet, shared[0]), shared.pop_back_val());

    auto addSteps = [&](llvm::ArrayRef<int> rest, size_t limit, Technique method) {
      for (; !rest.empty(); rest = rest.drop_front(std::min(limit, rest.size()))) {
        Step step{Step::Kind::Lookup, method, isFullDomain};
        step.nodes.assign(rest.begin(), rest.begin() + std::min(limit, rest.size()));
        if (step.nodes.size() == 1)
          step.method = onlyShared ? Technique::MultiValue : Technique::Direct;
        step.isNarrow = step.method == Technique::Direct && !isFullDomain &&
                        policy.narrowBoxes > 0 &&
                        negacyclicSum(circuit.nodes[rest[0]].numbers, policy.narrowBoxes);
        waiting[rest[0]] = std::move(step);
      }
    };
    addSteps(shared, maxSharedTables, Technique::MultiValue);
    addSteps(quiet, sideBySide, Technique::ManyLut);
  }

  NoiseSource sharedSourceOf(NodeId selector) {
    NoiseSource &source = values[selector].sharedSource;
    return source ? source : source = ++lastSource;
  }

  void countRole(const Node &node) {
    if (node.role != Role::None)
      ++result.techniques[node.role == Role::Chain ? Technique::Chain : Technique::Tree];
  }

  void placeLookup(NodeId id) {
    if (usage[id].isFirst) {
      llvm::SmallVector<int> padded, full;
      for (NodeId member : membersOf(id))
        (usage[member].isFullDomain ? full : padded).push_back(member);
      divide(padded, false);
      divide(full, true);
    }
    auto place = waiting.find(id);
    if (place == waiting.end())
      return;
    Step step = std::move(place->second);
    waiting.erase(place);

    const Node &first = circuit.nodes[id];
    int depth = rotateBy(first.selector(), step);
    bool isShared = step.method == Technique::MultiValue;
    NoiseSource source =
        isShared && !step.isFullDomain ? sharedSourceOf(first.selector()) : ++lastSource;
    for (auto [i, member] : llvm::enumerate(step.nodes)) {
      const Node &node = circuit.nodes[member];
      float position = float(i * node.numbers.size()) / boxes;
      define(member,
             isShared ? sharedForm(source, node, configuration, step.isFullDomain)
                      : coefficientForm(source, position),
             depth);
      batchAt(depth - 1).taps += values[member].noise.termCount();
      ++batchAt(depth - 1).outputs;
      if (!isShared) {
        values[member].coefficient = {source, position};
        result.factors[member] =
            options.use.contains(Technique::MultiValueExtract) ? 1 : usage[member].divisor;
      }
      release(node.operands);
    }
    ++result.techniques[step.method];
    countRole(first);
    result.steps.push_back(std::move(step));
  }

  /// A rotation of a packed table keeps the noise of the entry that it reads.
  void placePick(NodeId id) {
    Step step{.kind = Step::Kind::Pick, .nodes = membersOf(id)};
    int earliest = 0;
    std::vector<NoiseForm> entries;
    for (NodeId member : step.nodes)
      for (Digit entry : circuit.nodes[member].operands.drop_front()) {
        if (varianceOf(entry) > policy.cap && canRefresh(entry))
          refresh(entry.node);
        entries.emplace_back();
        if (entry.isConstant())
          continue;
        entries.back().add(weightOf(entry), values[entry.node].noise);
        earliest = std::max(earliest, values[entry.node].depth);
        result.effort += 8 + entries.back().termCount();
      }
    NoiseForm read = NoiseForm::anyOf(
        llvm::to_vector(llvm::map_range(entries, [](const NoiseForm &entry) { return &entry; })));
    read.add(1, NoiseForm::independent(++lastSource, {packingNoiseBound}));
    read = read.scaledByAtMost(1);

    const Node &first = circuit.nodes[id];
    int depth = rotateBy(first.selector(), step, earliest);
    ++batchAt(depth - 1).packings;
    batchAt(depth - 1).packedEntries += entries.size();
    NoiseSource source = ++lastSource;
    for (auto [i, member] : llvm::enumerate(step.nodes)) {
      NoiseForm noise = coefficientForm(source, double(i * (first.operands.size() - 1)) / boxes);
      noise.add(1, read);
      define(member, std::move(noise), depth);
      release(circuit.nodes[member].operands);
    }
    result.demand.packs = true;
    countRole(first);
    result.steps.push_back(std::move(step));
  }

  void placeResult(int position, Digit digit) {
    double variance = varianceOf(digit);
    if (policy.interface && policy.limitsResults && variance > *policy.interface * (1 + 1e-9)) {
      auto [known, isNew] = refreshedResults.try_emplace({digit.node, digit.scale});
      if (int depth = 0; isNew)
        known->second =
            addRefresh(Step::Kind::RefreshResult, position, digit.node, digit.scale, depth)
                .variance()
                .value;
      variance = known->second;
    }
    result.resultNoise.push_back(variance);
    result.demand.results.add(variance);
  }

  const Circuit &circuit;
  const Configuration &configuration;
  const PlanOptions &options;
  const std::vector<Usage> &usage;
  const NoisePolicy &policy;
  const int boxes;
  std::vector<Value> values;
  llvm::DenseMap<NodeId, Step> waiting;
  llvm::DenseMap<std::pair<NodeId, int>, double> refreshedResults;
  NoiseSource lastSource = 0;
  Placement result;
};

Placement Placer::place(const NoisePolicy &policy) const { return Sweep(*this, policy).run(live); }

} // namespace lutc
