#include "compiler/Mapper/Placing.h"

#include "compiler/Circuit/TestVector.h"
#include "compiler/Keys/Handover.h"

namespace lutc {

using Kind = Node::Kind;

/// Every result of a rotation is in memory at once, so a large tree's first level takes several.
constexpr size_t maxSharedTables = 512;
constexpr int maxSpread = 16;
/// Refreshing a value that is hardly noisier than a refreshed one gains nothing.
constexpr double leastWorthRefreshing = 1.5;
/// Under such a cap even a quiet value is refreshed, if its error may be a copy of another's.
constexpr double capOfLastResort = 4;

NoiseForm sharedForm(NoiseSource source, llvm::ArrayRef<int> table, int boxes) {
  llvm::SmallVector<NoiseTap, 16> taps;
  for (BoxTap tap : multiValueTaps(table, boxes))
    taps.push_back({double(tap.box) / boxes, double(tap.weight)});
  return NoiseForm::extractedBound(source, taps);
}

NoiseForm sharedForm(NoiseSource source, const Node &lookup, const Zone &zone, bool isFullDomain) {
  int boxes = zone.selectorSize();
  if (isFullDomain && zone.fullDomain == FullDomain::Chain)
    return sharedForm(source, interleaveHalves(lookup.table(), boxes), 2 * boxes);
  return sharedForm(source, lookup.table(), boxes << isFullDomain);
}

Placing::Placing(const Placer &placer, const NoisePolicy &policy)
    : placer(placer), circuit(placer.circuit), zone(placer.zone), options(placer.options),
      usage(placer.usage), scales(placer.wideScales()), policy(policy), boxes(zone.selectorSize()),
      values(usage.size()) {
  result.factors.assign(usage.size(), 1);
  result.demand = {.boxes = boxes, .narrowBoxes = policy.narrowBoxes};
  result.byClass.resize(placer.classCount);
  result.scales = &scales;
  result.effort = usage.size();
}

Placement Placing::run(llvm::ArrayRef<NodeId> live) {
  for (NodeId id : live) {
    origin = circuit.originOf(id);
    place(id);
  }
  for (auto [position, digit] : llvm::enumerate(circuit.results)) {
    origin = digit.isConstant() ? Origin() : circuit.originOf(digit.node);
    placeResult(position, digit);
  }
  return std::move(result);
}

void Placing::place(NodeId id) {
  switch (circuit.nodes[id].kind) {
  case Kind::Input:
  case Kind::Public:
  case Kind::Sum:
  case Kind::Scale:
    return placeLinear(id);
  case Kind::Lookup:
    return placeLookup(id);
  case Kind::Pick:
    return placePick(id);
  case Kind::Export:
    return placeExport(id);
  case Kind::Import:
    return placeImport(id);
  case Kind::StandIn:
    return define(id, coefficientForm(++lastSource, 0), 0);
  case Kind::InputBit:
    return placeInputBit(id);
  case Kind::PublicBit:
    return placePublicBit(id);
  case Kind::Bit:
    return placeBits(id);
  case Kind::Read:
  case Kind::Tally:
    return;
  case Kind::Entry:
    return circuit.nodes[circuit.nodes[id].selector()].kind == Kind::Read ? placeRead(id)
                                                                          : placeTally(id);
  case Kind::Choice:
    return placeChoice(id);
  case Kind::Lift:
    return placeLift(id);
  case Kind::Window:
  case Kind::WideInput:
  case Kind::WidePublic:
  case Kind::WideScale:
  case Kind::WideSum:
  case Kind::Product:
    return placeWide(id);
  }
}

BatchWork &Placing::batchAt(int depth) {
  result.batches.resize(std::max<size_t>(result.batches.size(), depth + 1));
  return result.batches[depth];
}

void Placing::define(NodeId id, NoiseForm noise, int depth) {
  result.effort += 24 + 2 * noise.termCount();
  double variance = noise.variance().value, tail = noise.tail().value;
  values[id] = {std::move(noise), variance, tail, depth, values[id].uses};
}

void Placing::release(llvm::ArrayRef<Digit> operands) {
  for (Digit operand : operands)
    if (!operand.isConstant() && ++values[operand.node].uses == usage[operand.node].count)
      values[operand.node].noise = {};
}

double Placing::weightOf(Digit digit) const {
  int exact = digit.scale / result.factors[digit.node];
  return exact;
}

double Placing::varianceOf(Digit digit) const {
  return digit.isConstant() ? 0 : weightOf(digit) * weightOf(digit) * values[digit.node].variance;
}

NoiseForm Placing::coefficientForm(NoiseSource source, double position, int count) {
  llvm::SmallVector<NoiseTap, maxSpread> taps;
  for (int i = 0; i < count; ++i)
    taps.push_back({position + i * 0x1p-20, 1});
  return NoiseForm::extractedBound(source, taps);
}

int Placing::rotateBy(NodeId selector, const Step &step, int earliest) {
  Value &value = values[selector];
  int depth = std::max(value.depth, earliest);
  Demand &demand = result.demand;
  if (value.variance >= demand.noisiest.first)
    demand.noisiest = {value.variance, circuit.originOf(selector).op};
  KeyRole role = step.isNarrow ? NarrowLookups : Lookups;
  if (step.isNarrow) {
    double factor = double(boxes) / policy.narrowBoxes;
    demand.narrow.add(factor * factor * value.variance, factor * factor * value.tail,
                      origin.weight);
    ledgerAt(depth).add(&BatchWork::keySwitches, role);
  } else if (step.isFullDomain) {
    bool isChain = zone.fullDomain == FullDomain::Chain;
    if (!std::exchange(value.isFolded, true)) {
      (isChain ? demand.standard : demand.fullDomain)
          .add(value.variance, value.tail, origin.weight);
      ++result.techniques[techniqueOf(zone.fullDomain)];
      ledgerAt(depth).add(&BatchWork::rotations, role);
      ledgerAt(depth).add(&BatchWork::keySwitches, role);
      ledgerAt(depth + 1).add(&BatchWork::keySwitches, role);
    }
    demand.fullDomain.add(std::pow(std::sqrt(value.variance) + 1, 2), value.tail, origin.weight);
    ++depth;
  } else {
    demand.standard.add(value.variance, value.tail, origin.weight);
    if (!std::exchange(value.isSwitched, true))
      ledgerAt(depth).add(&BatchWork::keySwitches, role);
  }
  Ledger ledger = ledgerAt(depth);
  if (step.isShared) {
    ledger.add(&BatchWork::sharedPicks);
    ledger.add(&BatchWork::repeatedPicks, std::exchange(value.pickDepth, depth) == depth);
    demand.sharedPicks = zone.sharedPicks;
    ++result.techniques[techniqueOf(demand.sharedPicks)];
  } else if (step.quietness > 0) {
    ledger.batch.lifts[step.quietness] += ledger.weight;
    ledger.ofClass.lifts[step.quietness] += ledger.weight;
  } else {
    ledger.add(&BatchWork::rotations, role);
  }
  return depth + 1;
}

bool Placing::fitsNarrow(NodeId selector) const {
  return circuit.nodes[selector].range.size() <= policy.narrowBoxes;
}

NoiseForm Placing::addRefresh(Step::Kind kind, int subject, NodeId selector, int scale,
                              int &depth) {
  Step step{.kind = kind, .isNarrow = fitsNarrow(selector), .nodes = {subject}};
  NoiseForm noise = coefficientForm(++lastSource, 0);
  if (options.avoid.contains(Technique::Direct)) {
    step.method = Technique::MultiValue;
    step.isNarrow = false;
    auto table = llvm::map_to_vector(llvm::seq(circuit.nodes[selector].range.size()),
                                     [&](int i) { return i * scale; });
    noise = sharedForm(sharedSourceOf(selector), table, boxes);
  }
  depth = rotateBy(selector, step);
  ++result.techniques[step.method];
  ++result.refreshes;
  result.steps.push_back(std::move(step));
  return noise;
}

bool Placing::canRefresh(Digit digit) const {
  if (digit.isConstant() || result.factors[digit.node] != 1)
    return false;
  // With multi-value alone, a refresh is itself noisy.
  int size = circuit.nodes[digit.node].range.size();
  double floor = options.avoid.contains(Technique::Direct) ? size * size : 1;
  const Value &value = values[digit.node];
  bool isLoose = value.variance > 0 && value.noise.termCount() == 0;
  return size <= boxes && (value.variance > leastWorthRefreshing * floor ||
                           (isLoose && policy.cap <= capOfLastResort && floor == 1));
}

void Placing::refresh(NodeId id) {
  int depth = 0;
  NoiseForm noise = addRefresh(Step::Kind::Refresh, id, id, 1, depth);
  define(id, std::move(noise), depth);
}

NoiseForm Placing::sumOf(llvm::ArrayRef<Digit> terms, Step &step) {
  step.spread.clear();
  llvm::SmallVector<NoiseForm::Scaled, 16> parts;
  std::vector<NoiseForm> spread;
  spread.reserve(policy.spreads ? terms.size() : 0);
  for (auto [i, term] : llvm::enumerate(terms)) {
    const Value &value = values[term.node];
    int size = std::abs(int(weightOf(term)));
    if (policy.spreads && value.coefficient && size > 1 && size <= maxSpread) {
      spread.push_back(coefficientForm(value.coefficient->first, value.coefficient->second, size));
      parts.push_back({weightOf(term) / size, &spread.back()});
      step.spread.push_back(i);
    } else {
      parts.push_back({weightOf(term), &value.noise});
    }
  }
  return NoiseForm::sum(parts);
}

NoiseForm Placing::quietSumOf(llvm::ArrayRef<Digit> terms, Step &step, double cap) {
  while (true) {
    NoiseForm noise = sumOf(terms, step);
    if (noise.variance().value <= cap)
      return noise;
    const Digit *worst = nullptr;
    for (const Digit &term : terms)
      if (canRefresh(term) && (!worst || varianceOf(term) > varianceOf(*worst)))
        worst = &term;
    if (!worst || varianceOf(*worst) * terms.size() * terms.size() * 4 < cap)
      return noise;
    refresh(worst->node);
  }
}

int Placing::countSum(llvm::ArrayRef<Digit> terms, const Step &step) {
  int depth = depthOf(terms);
  ledgerAt(depth).add(&BatchWork::terms, terms.size());
  for (int term : step.spread) {
    int size = std::abs(int(weightOf(terms[term])));
    result.demand.tapOffset = std::max(result.demand.tapOffset, size / 2);
    ledgerAt(depth).add(&BatchWork::taps, size);
    ++result.techniques[Technique::MultiValueExtract];
  }
  return depth;
}

int Placing::depthOf(llvm::ArrayRef<Digit> digits) const {
  int depth = 0;
  for (Digit digit : digits)
    depth = std::max(depth, digit.isConstant() ? 0 : values[digit.node].depth);
  return depth;
}

void Placing::placeLinear(NodeId id) {
  const Node &node = circuit.nodes[id];
  Step step{.nodes = {id}};
  llvm::ArrayRef<Digit> operands = node.operands.drop_back(node.kind == Kind::Scale);
  NoiseForm noise;
  if (node.kind == Kind::Input)
    noise = policy.interface && circuit.isLastingParameter[node.input().parameter]
                ? NoiseForm::loose(std::sqrt(policy.interface->variance), {policy.interface->tail})
                : freshNoise(node);
  else if (node.kind == Kind::Sum)
    noise = quietSumOf(operands, step, policy.cap);
  else if (node.kind == Kind::Scale)
    noise = values[operands[0].node].noise.scaledByAtMost(std::abs(weightOf(operands[0])));

  int depth = countSum(operands, step);
  ledgerAt(depth).add(node.kind == Kind::Input ? &BatchWork::inputs : &BatchWork::outputs);
  define(id, std::move(noise), depth);
  release(operands);
  result.steps.push_back(std::move(step));
}

llvm::SmallVector<int, 2> Placing::membersOf(NodeId first) const {
  llvm::SmallVector<int, 2> members;
  for (NodeId id = first; id >= 0; id = usage[id].next)
    members.push_back(id);
  return members;
}

bool Placing::isQuietWhenShared(NodeId id) const {
  double noise = usage[id].sharedNoise, scale = usage[id].resultScale;
  return noise <= policy.cap / 2 &&
         (!policy.interface || !policy.limitsResults || !usage[id].isLastingResult ||
          noise * scale * scale <= options.resultShare() * policy.interface->variance);
}

void Placing::divide(llvm::ArrayRef<int> lookups, bool isFullDomain) {
  if (lookups.empty())
    return;
  size_t size = circuit.nodes[lookups[0]].table().size();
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
    (zone.multiValue && !prefersSideBySide && isQuietWhenShared(id) ? shared : quiet).push_back(id);
  if (shared.size() == 1)
    quiet.insert(llvm::lower_bound(quiet, shared[0]), shared.pop_back_val());

  auto addSteps = [&](llvm::ArrayRef<int> rest, size_t limit, Technique method) {
    for (; !rest.empty(); rest = rest.drop_front(std::min(limit, rest.size()))) {
      Step step{Step::Kind::Lookup, method, isFullDomain};
      step.nodes.assign(rest.begin(), rest.begin() + std::min(limit, rest.size()));
      if (step.nodes.size() == 1)
        step.method = onlyShared ? Technique::MultiValue : Technique::Direct;
      step.isNarrow = step.method == Technique::Direct && !isFullDomain && policy.narrowBoxes > 0 &&
                      negacyclicSum(circuit.nodes[rest[0]].table(), policy.narrowBoxes);
      waiting[rest[0]] = std::move(step);
    }
  };
  addSteps(shared, maxSharedTables, Technique::MultiValue);
  addSteps(quiet, sideBySide, Technique::ManyLut);
}

NoiseSource Placing::sharedSourceOf(NodeId selector) {
  NoiseSource &source = values[selector].sharedSource;
  return source ? source : source = ++lastSource;
}

void Placing::countStep(const Node &node) {
  if (node.stepOf)
    ++result.techniques[*node.stepOf];
}

void Placing::placeLookup(NodeId id) {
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
    float position = float(i * node.table().size()) / boxes;
    define(member,
           isShared ? sharedForm(source, node, zone, step.isFullDomain)
                    : coefficientForm(source, position),
           depth);
    ledgerAt(depth - 1).add(&BatchWork::taps, values[member].noise.termCount());
    ledgerAt(depth - 1).add(&BatchWork::outputs);
    if (!isShared) {
      values[member].coefficient = {source, position};
      result.factors[member] =
          options.use.contains(Technique::MultiValueExtract) ? 1 : usage[member].divisor;
    }
    release(node.operands);
  }
  ++result.techniques[step.method];
  countStep(first);
  result.steps.push_back(std::move(step));
}

std::vector<NoiseForm> Placing::quietEntries(llvm::ArrayRef<Digit> digits) {
  std::vector<NoiseForm> entries(digits.size());
  for (auto [entry, digit] : llvm::zip(entries, digits)) {
    if (digit.isConstant())
      continue;
    if (varianceOf(digit) > policy.cap && canRefresh(digit))
      refresh(digit.node);
    entry.add(weightOf(digit), values[digit.node].noise);
    result.effort += 8 + entry.termCount();
  }
  return entries;
}

NoiseForm Placing::anyOf(const std::vector<NoiseForm> &forms) {
  return NoiseForm::anyOf(llvm::to_vector_of<const NoiseForm *>(llvm::make_pointer_range(forms)));
}

void Placing::placePick(NodeId id) {
  if (!usage[id].isFirst)
    return;
  Step step{.kind = Step::Kind::Pick,
            .isShared = placer.sharesWork(circuit.nodes[id]),
            .nodes = membersOf(id)};
  llvm::SmallVector<Digit, 16> entries;
  for (NodeId member : step.nodes)
    llvm::append_range(entries, circuit.nodes[member].operands.drop_front());
  NoiseForm read = anyOf(quietEntries(entries));
  read.add(1, NoiseForm::independent(++lastSource, {packingNoiseBound}));
  read = read.scaledByAtMost(1);

  const Node &first = circuit.nodes[id];
  int depth = rotateBy(first.selector(), step, depthOf(entries));
  ledgerAt(depth - 1).add(&BatchWork::packings);
  ledgerAt(depth - 1).add(&BatchWork::packedEntries, entries.size());
  NoiseSource source = ++lastSource, &common = values[first.selector()].pickSource;
  // Public values, or copies among the inputs, can make the tables on one selector equal.
  bool mayHaveTwin =
      (llvm::is_contained(circuit.isLastingParameter, true) || !circuit.slots.empty()) &&
      size_t(usage[first.selector()].count) > step.nodes.size();
  if ((step.isShared || mayHaveTwin) && common == 0)
    common = source;
  for (auto [i, member] : llvm::enumerate(step.nodes)) {
    NoiseForm noise =
        step.isShared || mayHaveTwin
            ? NoiseForm::independent(common, {step.isShared ? sharedPickNoiseBound : 1})
                  .scaledByAtMost(1)
            : coefficientForm(source, double(i * (first.operands.size() - 1)) / boxes);
    noise.add(1, read);
    define(member, std::move(noise), depth);
    release(circuit.nodes[member].operands);
  }
  result.demand.packs = true;
  countStep(first);
  result.steps.push_back(std::move(step));
}

void Placing::placeExport(NodeId id) {
  const Node &node = circuit.nodes[id];
  Digit digit = node.operands[0];
  const Value &value = values[digit.node];
  if (node.otherZone() != noZone) {
    // Later programs must be able to use the key switch by which lasting values cross.
    bool isNoisy = options.composable || policy.interface ? value.variance > lastingExportBound ||
                                                                value.tail > 0
                                                          : value.variance > policy.cap;
    if (isNoisy || usage[digit.node].hasProduct)
      refresh(digit.node);
    Exports &exports = result.demand.exports[node.otherZone()];
    exports.add(value.variance, value.tail);
    exports.boxes = std::max(exports.boxes, int(std::bit_ceil(unsigned(node.range.size()))));
    result.steps.push_back({.kind = Step::Kind::Export, .nodes = {id}});
  }
  release(digit);
}

/// Its selector's noise is another zone's, and is allowed for once both have keys.
void Placing::placeImport(NodeId id) {
  result.demand.standard.add(0, 0, origin.weight);
  Ledger ledger = ledgerAt(0);
  ledger.add(&BatchWork::keySwitches, Lookups);
  ledger.add(&BatchWork::rotations, Lookups);
  ledger.add(&BatchWork::taps);
  ledger.add(&BatchWork::outputs, 2);
  ++result.techniques[Technique::Direct];
  define(id, coefficientForm(++lastSource, 0), 1);
  result.steps.push_back({.kind = Step::Kind::Import, .nodes = {id}});
}

void Placing::placeResult(int position, Digit digit) {
  InterfaceNoise noise{varianceOf(digit)};
  if (!digit.isConstant())
    noise.tail = weightOf(digit) * weightOf(digit) * values[digit.node].tail;
  // An interface has no room for the tails of a tensor product.
  bool hasProduct = !digit.isConstant() && usage[digit.node].hasProduct;
  bool lasts = circuit.isLastingResult[position];
  if (lasts && policy.interface && policy.limitsResults &&
      (hasProduct || !policy.interface->allows(noise, options.resultShare(), 1e-9))) {
    auto [known, isNew] = refreshedResults.try_emplace({digit.node, digit.scale});
    if (int depth = 0; isNew)
      known->second =
          addRefresh(Step::Kind::RefreshResult, position, digit.node, digit.scale, depth)
              .variance()
              .value;
    noise = {known->second};
  }
  if (lasts)
    result.resultNoise.push_back(noise);
  bool isHandedOver = circuit.isHandedOver[position] && !digit.isConstant();
  double share = isHandedOver ? handoverResultShare : 1;
  result.demand.handovers += isHandedOver * origin.weight;
  result.demand.results.add(noise.variance / share, noise.tail / share, origin.weight);
}

} // namespace lutc
