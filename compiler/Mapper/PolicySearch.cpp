#include "compiler/Mapper/PolicySearch.h"

#include "compiler/Keys/ExistingInterface.h"

namespace lutc {
namespace {

/// The loosest first. The step from one level of rotation gadget to two lies near 256.
constexpr double noiseCaps[] = {1 << 18, 256, 1024, 64, 1 << 14, 16};
/// For circuits that are only priced.
constexpr double usualCap = 256;
/// Keys that exist cost the same under any cap, so the loosest that fits them is the best.
constexpr double fallingCaps[] = {1 << 18, 1 << 14, 4096, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2};
/// Besides a refresh, the keys of lasting values allow for a selector of refreshed digits whose
/// weights add up to its boxes, or to this. A later program can read more boxes in two steps.
constexpr int mostReservedWeight = 10;
/// Besides the policy's own. These matter only beside lookups, whose noise is the unit.
constexpr double otherCmuxNoises[] = {0.5, 128};
/// Likewise. With the last, the lookups' own key is quiet enough for most lifts.
constexpr double otherLiftNoises[] = {512, 8, 1 << 16};
/// New keys may be so many times quieter than lasting values that exist.
constexpr double quieterKeys[] = {16, 1024};
/// Fine tuning is taken to leave at least this share of a score.
constexpr double mostTunedShare = 0.8;

/// The variances worth trying for lasting values: that of a refresh, and those that the
/// results have anyway.
std::vector<InterfaceNoise> interfaceLevels(llvm::ArrayRef<Placement> placements, double share) {
  std::vector<InterfaceNoise> results;
  for (const Placement &placement : placements)
    llvm::append_range(results, placement.resultNoise);
  results.resize(std::max<size_t>(results.size(), 1));
  llvm::sort(results);
  std::vector<InterfaceNoise> levels;
  for (double variance : {1.0, results.back().variance, results[results.size() / 2].variance}) {
    InterfaceNoise level{std::max(variance, 1.0) / share * (1 + 1e-6)};
    for (InterfaceNoise result : results)
      if (result.variance <= share * level.variance)
        level.tail = std::max(level.tail, result.tail * (1 + 1e-6));
    if (!llvm::is_contained(levels, level))
      levels.emplace_back(level);
  }
  return levels;
}

} // namespace

std::string unusedTechnique(const PlanOptions &options, const TechniqueCounts &counts) {
  for (const TechniqueInfo &info : allTechniques())
    if (options.use.contains(info.technique) && counts[info.technique] == 0)
      return "'" + std::string(info.name) + "' applies nowhere";
  return "";
}

PolicySearch::PolicySearch(const PlanOptions &options, ParameterSearch &parameters,
                           const PolicyTask &task)
    : options(options), parameters(parameters), task(task), lowered(task.circuits),
      settled(lowered.hasLasting ? lastingUnder(options, lowered.zone.secret) : std::nullopt) {
  if (options.hasKeys())
    existing.emplace(options, lowered.zone, task.caution);
}

std::string PolicySearch::brokenOption(const TechniqueCounts &counts) const {
  for (const TechniqueInfo &info : allTechniques())
    if (options.avoid.contains(info.technique) && counts[info.technique] > 0)
      return "it needs '" + std::string(info.name) + "'";
  return task.isAlone ? unusedTechnique(options, counts) : "";
}

Outcome PolicySearch::place(const NoisePolicy &policy) {
  Outcome outcome{.policy = policy};
  outcome.demand = {.boxes = lowered.zone.selectorSize(),
                    .narrowBoxes = policy.narrowBoxes,
                    .log2Share = task.log2Share,
                    .inputPhases = lowered.inputPhases,
                    .ckksDegree = lowered.ckksDegree,
                    .hasReserve = options.composable || lowered.hasLasting,
                    .secret = options.interface ? lowered.zone.secret : newRing,
                    .inputGadget = lowered.inputGadget};
  if (settled && policy.interface) {
    outcome.demand.unit = 1 / policy.interface->variance * settled->maxVariance;
    if (policy.interface->tail > 0)
      outcome.demand.tailUnit = 1 / policy.interface->tail * settled->maxTail;
  }
  size_t bootstrappedBits = 0;
  for (const Placer &placer : lowered.placers) {
    const Placement &placement = outcome.placements.emplace_back(placer.place(policy));
    steps += placement.effort;
    outcome.demand.cover(placement.demand);
    outcome.rotations += std::llround(placement.demand.rotations());
    outcome.depth = std::max(outcome.depth, placement.batches.size());
    bootstrappedBits += placement.bootstrappedBits;
    for (const BatchWork &batch : placement.batches)
      outcome.work.add(batch, options.width(), task.turns / options.rows);
    for (auto [total, count] : llvm::zip(outcome.techniques.counts, placement.techniques.counts))
      total += count;
  }
  // The keys of lasting values can refresh any digit, whether or not this program does.
  if (policy.interface) {
    double reserved =
        existing ? 0 : std::pow(std::min(outcome.demand.boxes, mostReservedWeight), 2);
    outcome.demand.standard.add(std::max(policy.interface->variance, reserved),
                                policy.interface->tail);
  }
  for (Form form : lowered.inputForms) {
    if (form != Form::Lwe)
      ++outcome.techniques[techniqueOf(form)];
    // Even a parameter that is never read needs a gadget.
    if (Encoding{.form = form}.isGgsw())
      outcome.demand.cmuxNoise = policy.cmuxNoise;
  }
  // The parameter search chooses among the allowed kinds, and any of them obeys the rules.
  for (PackingKind kind : options.packingKinds())
    outcome.techniques[techniqueOf(kind)] = outcome.demand.packs;
  for (GgswKind kind : options.ggswKinds())
    outcome.techniques[techniqueOf(kind)] = bootstrappedBits;
  outcome.techniques[Technique::Unfolded] = outcome.techniques[Technique::MultiValueUnfolded];
  for (RotationKind kind : options.rotationKinds())
    outcome.techniques[techniqueOf(kind)] = outcome.rotations;
  if (KeySwitchKind kind = options.keySwitchKinds().front(); kind != KeySwitchKind::Product)
    outcome.techniques[techniqueOf(kind)] = outcome.rotations;
  if (!options.avoid.contains(Technique::KeySwitchRing))
    outcome.techniques[Technique::KeySwitchRing] = outcome.rotations;
  bool isSplit = options.splitKeys() == PlanOptions::Choice::Always;
  outcome.techniques[isSplit ? Technique::SplitFft : techniqueOf(options.backends().front())] =
      outcome.rotations;
  return outcome;
}

Outcome PolicySearch::evaluate(const NoisePolicy &policy) {
  Outcome outcome = place(policy);
  outcome.ruledOut = brokenOption(outcome.techniques);
  for (const Placement &placement : outcome.placements)
    for (InterfaceNoise result : placement.resultNoise)
      if (policy.interface && !policy.interface->allows(result, options.resultShare(), 1e-7))
        outcome.ruledOut = "its results are too noisy to be inputs";
  double narrow = outcome.demand.narrow.count;
  if (policy.narrowBoxes > 0 &&
      (narrow == 0 || outcome.demand.standard.count + outcome.demand.fullDomain.count <=
                          policy.interface.has_value()))
    outcome.ruledOut = "one of its two small secrets is unused";
  if (outcome.ruledOut.empty() && existing) {
    auto [fitted, reason, log2Failure] =
        existing->test(outcome.demand, outcome.work, policy.interface);
    std::tie(outcome.fitted, outcome.ruledOut, outcome.log2Failure) =
        std::tie(fitted, reason, log2Failure);
  } else if (outcome.ruledOut.empty()) {
    outcome.fitted = fit(outcome.demand, outcome.work);
  }
  if (outcome.ruledOut.empty() && !outcome.fitted)
    outcome.ruledOut = noKeys;
  return outcome;
}

std::optional<FittedKeys> PolicySearch::fit(const Demand &demand, const Workload &work) {
  std::optional<FittedKeys> fitted = parameters.fit(demand, work);
  steps += parameters.takeSteps();
  return fitted;
}

/// What this work would score if nothing in it were noisy, which no policy can beat.
double PolicySearch::lowerBound(const Outcome &loosest) {
  if (existing)
    return 0;
  Demand demand = loosest.demand;
  demand.scaleNoise(0);
  demand.unit = demand.tailUnit = {};
  std::optional<FittedKeys> fitted = fit(demand, loosest.work);
  if (fitted)
    return fitted->score;
  // Lifts and products may fit under another policy.
  return loosest.work.lifts.empty() && demand.productPairs == 0
             ? std::numeric_limits<double>::infinity()
             : 0;
}

Outcome PolicySearch::bestPolicy(std::optional<double> scoreToBeat) {
  rival = scoreToBeat;
  std::optional<double> known = existing ? existing->cmuxShare() : std::nullopt;
  Outcome chosen = bestPolicyWith(known.value_or(NoisePolicy().cmuxNoise));
  bool isMixed =
      chosen.demand.cmuxNoise > 0 && chosen.demand.lookups() > double(lowered.hasLasting);
  for (double cmuxNoise : otherCmuxNoises)
    if (isMixed && steps < task.budget && (!chosen.fitted || isClose(chosen.fitted->score)))
      if (Outcome other = bestPolicyWith(cmuxNoise); other.beats(chosen))
        chosen = std::move(other);
  return chosen;
}

/// Whether some fine tuning might make this score the best.
bool PolicySearch::isClose(double score) const { return !rival || score * mostTunedShare < *rival; }

std::vector<std::optional<InterfaceNoise>> PolicySearch::levelsFor(const Outcome &loosest) const {
  if (!lowered.hasLasting)
    return {std::nullopt};
  if (existing && settled)
    return {existing->levelFor(loosest.demand, *settled)};
  std::vector<InterfaceNoise> levels = interfaceLevels(loosest.placements, options.resultShare());
  if (settled) {
    for (double variance : quieterKeys)
      levels.push_back({variance});
    for (auto &[variance, tail] : levels)
      if (tail == 0 || settled->maxTail.value == 0)
        tail = variance * settled->maxTail.value / settled->maxVariance.value;
  }
  return {levels.begin(), levels.end()};
}

Outcome PolicySearch::bestPolicyWith(double cmuxNoise) {
  NoisePolicy policy{.cap = noiseCaps[0],
                     .interface =
                         lowered.hasLasting ? std::optional(InterfaceNoise{1}) : std::nullopt,
                     .limitsResults = false,
                     .spreads = options.use.contains(Technique::MultiValueExtract),
                     .cmuxNoise = cmuxNoise};
  Outcome loosest = place(policy), chosen;
  // No policy adds any of these.
  for (Technique each :
       {Technique::TensorProduct, Technique::Slice, Technique::HomFloor, Technique::HomFloorAlt,
        Technique::HomSign, Technique::DigitDecomp, Technique::Tree, Technique::VerticalPacking,
        Technique::CmuxDiagram, Technique::MultiValueUnfolded, Technique::MultiValueGgsw,
        Technique::FullDomainPubMux, Technique::FullDomainProduct})
    if (task.isAlone && options.use.contains(each) && loosest.techniques[each] == 0) {
      loosest.ruledOut = brokenOption(loosest.techniques);
      return loosest;
    }
  if (existing) {
    loosest.ruledOut = existing->missingKey(loosest.demand, loosest.work);
    if (!loosest.ruledOut.empty())
      return loosest;
  }
  policy.limitsResults = true;
  auto consider = [&](const NoisePolicy &trial) {
    Outcome outcome = evaluate(trial);
    const Demand &demand = outcome.demand;
    double noise =
        std::max({demand.standard.noise, demand.fullDomain.noise,
                  demand.parities.noise / std::pow(demand.boxes, 2),
                  demand.splits.noise * std::pow(double(demand.splitBoxes) / demand.boxes, 2)});
    if (outcome.beats(chosen) || (!chosen.fitted && chosen.ruledOut.empty()))
      chosen = std::move(outcome);
    return noise;
  };

  std::vector<std::optional<InterfaceNoise>> levels = levelsFor(loosest);
  // A circuit that cannot win, even with a cheaper second key set, is only priced.
  bool canWin = !rival || isClose(lowerBound(loosest));
  loosest.placements.clear();
  for (std::optional<InterfaceNoise> level : levels) {
    policy.interface = level;
    double reached = std::numeric_limits<double>::infinity();
    if (!canWin && !existing && !chosen.fitted) {
      policy.cap = usualCap;
      consider(policy);
    }
    for (double cap : existing ? llvm::ArrayRef(fallingCaps) : llvm::ArrayRef(noiseCaps)) {
      if (cap >= reached || (chosen.fitted && (existing || !canWin || steps > task.budget)))
        continue;
      // Past its budget, a search that has no plan goes straight to the quietest.
      if (existing && steps > task.budget && cap > std::end(fallingCaps)[-1])
        continue;
      policy.cap = cap;
      double noise = consider(policy);
      reached = cap == noiseCaps[0] ? 2 * noise : reached;
    }
  }
  bool hasWide = llvm::any_of(lowered.placers,
                              [](const Placer &each) { return !each.wideScales().isEmpty(); });
  policy = chosen.policy;
  for (double liftNoise : otherLiftNoises)
    if (policy.liftNoise = liftNoise; hasWide && canWin && steps < task.budget)
      consider(policy);
  if ((!chosen.fitted && !std::isfinite(chosen.log2Failure)) || !canWin || steps > task.budget)
    return chosen;

  policy = chosen.policy;
  if (!policy.spreads && !options.avoid.contains(Technique::MultiValueExtract)) {
    policy.spreads = true;
    consider(policy);
  }
  policy = chosen.policy;
  for (policy.narrowBoxes = 2;
       policy.narrowBoxes <= 4 && 4 * policy.narrowBoxes <= chosen.demand.boxes;
       policy.narrowBoxes *= 2)
    consider(policy);
  return chosen;
}

} // namespace lutc
