#include "compiler/Planner/PolicySearch.h"

#include "runtime/model/Digits.h"

namespace lutc {
namespace {

/// The loosest first. The step from one level of rotation gadget to two lies near 256.
constexpr double noiseCaps[] = {1 << 18, 256, 1024, 64, 1 << 14, 16};
/// Keys that exist cost the same under any cap, so the loosest that fits them is the best.
constexpr double fallingCaps[] = {1 << 18, 1 << 14, 4096, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2};
/// Besides a refresh, a composable interface's keys allow for a selector of refreshed digits whose
/// weights add up to its boxes, or to this. A later program can read more boxes in two steps.
constexpr int mostReservedWeight = 10;
/// Besides the policy's own. These matter only beside lookups, whose noise is the unit.
constexpr double otherCmuxNoises[] = {0.5, 128};
/// Likewise. With the last, the lookups' own key is quiet enough for most lifts.
constexpr double otherLiftNoises[] = {512, 8, 1 << 16};
/// Fine tuning is taken to leave at least this share of a score.
constexpr double mostTunedShare = 0.8;
/// What a fit with CMUXes costs beyond the steps that the parameter search counts.
constexpr size_t cmuxFitSteps = 30000;

/// The variances worth trying for a composable interface: that of a refresh, and those that the
/// results have anyway.
std::vector<std::optional<InterfaceNoise>> interfaceLevels(std::vector<InterfaceNoise> results) {
  llvm::sort(results);
  std::vector<std::optional<InterfaceNoise>> levels;
  for (double variance : {1.0, results.back().variance, results[results.size() / 2].variance}) {
    InterfaceNoise level{std::max(variance, 1.0) * (1 + 1e-6)};
    for (InterfaceNoise result : results)
      if (result.variance <= level.variance)
        level.tail = std::max(level.tail, result.tail * (1 + 1e-6));
    if (!llvm::is_contained(levels, level))
      levels.emplace_back(level);
  }
  return levels;
}

} // namespace

std::string PolicySearch::brokenRule(const TechniqueCounts &counts) const {
  for (const TechniqueInfo &info : allTechniques()) {
    if (options.use.contains(info.technique) && counts[info.technique] == 0)
      return "'" + std::string(info.name) + "' applies nowhere";
    if (options.avoid.contains(info.technique) && counts[info.technique] > 0)
      return "it needs '" + std::string(info.name) + "'";
  }
  return "";
}

Outcome PolicySearch::place(const Lowered &lowered, const NoisePolicy &policy) {
  Outcome outcome{.policy = policy};
  outcome.demand = {.boxes = lowered.configuration.selectorSize(),
                    .narrowBoxes = policy.narrowBoxes,
                    .inputPhases = lowered.inputPhases,
                    .spareInputBits = lowered.spareInputBits};
  size_t packings = 0, bootstrappedBits = 0;
  std::vector<BatchWork> batches;
  for (const Placer &placer : lowered.placers) {
    Placement placement = placer.place(policy);
    steps.spent += placement.effort;
    outcome.demand.cover(placement.demand);
    outcome.rotations += placement.demand.rotations();
    bootstrappedBits += placement.bootstrappedBits;
    llvm::append_range(outcome.resultNoise, placement.resultNoise);
    llvm::append_range(batches, placement.batches);
    for (auto [total, count] : llvm::zip(outcome.techniques.counts, placement.techniques.counts))
      total += count;
  }
  // A composable interface can refresh any digit, whether or not this program does.
  if (policy.interface) {
    double reserved =
        existing ? 0 : std::pow(std::min(outcome.demand.boxes, mostReservedWeight), 2);
    outcome.demand.standard.add(std::max(policy.interface->variance, reserved),
                                policy.interface->tail);
  }
  for (BatchWork &batch : batches) {
    int bitKeySet = existing ? existing->bitKeySet() : outcome.demand.bitKeySet();
    batch.rotations[bitKeySet] += std::exchange(batch.rotations.back(), 0);
    batch.keySwitches[bitKeySet] += std::exchange(batch.keySwitches.back(), 0);
    outcome.work.add(batch, options.threads);
    packings += batch.packings;
  }
  countInputs(outcome, lowered.configuration);
  // The parameter search chooses among the allowed kinds, and any of them obeys the rules.
  for (PackingKind kind : options.packingKinds())
    outcome.techniques[techniqueOf(kind)] = packings;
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

void PolicySearch::countInputs(Outcome &outcome, const Configuration &configuration) const {
  for (const FunctionLowering &function : functions)
    for (size_t i = 0; i < function.signature.parameters.size(); ++i) {
      Encoding encoding = function.encodingOf(i, configuration);
      if (encoding.form != Form::Lwe)
        ++outcome.techniques[techniqueOf(encoding.form)];
      // Even a parameter that is never read needs a gadget.
      if (encoding.isGgsw())
        outcome.demand.cmuxNoise = outcome.policy.cmuxNoise;
    }
}

Outcome PolicySearch::evaluate(const Lowered &lowered, const NoisePolicy &policy) {
  Outcome outcome = place(lowered, policy);
  outcome.ruledOut = brokenRule(outcome.techniques);
  const Roundings &results = outcome.demand.results;
  if (policy.interface && !policy.interface->allows({results.noise, results.tail}, 1e-7))
    outcome.ruledOut = "its results are too noisy to be inputs";
  size_t narrow = outcome.demand.narrow.count;
  if (policy.narrowBoxes > 0 &&
      (narrow == 0 || narrow >= outcome.rotations - outcome.demand.circuitBootstraps()))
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
  steps.spent += parameters.takeSteps() + (demand.cmuxNoise > 0 ? cmuxFitSteps : 0);
  return fitted;
}

/// What this work would score if nothing in it were noisy, which no policy can beat.
double PolicySearch::lowerBound(const Outcome &loosest) {
  if (existing)
    return 0;
  Demand demand = loosest.demand;
  demand.scaleNoise(0);
  std::optional<FittedKeys> fitted = fit(demand, loosest.work);
  if (fitted)
    return fitted->score;
  // Lifts and products may fit under another policy.
  return loosest.work.lifts.empty() && demand.productPairs == 0
             ? std::numeric_limits<double>::infinity()
             : 0;
}

Outcome PolicySearch::bestPolicy(const Lowered &lowered, std::optional<double> scoreToBeat) {
  rival = scoreToBeat;
  std::optional<double> known = existing ? existing->cmuxShare() : std::nullopt;
  Outcome chosen = bestPolicyWith(lowered, known.value_or(NoisePolicy().cmuxNoise));
  bool isMixed =
      chosen.demand.cmuxNoise > 0 && chosen.demand.lookups() > size_t(options.composable);
  for (double cmuxNoise : otherCmuxNoises)
    if (isMixed && steps.spent < steps.budget && (!chosen.fitted || isClose(chosen.fitted->score)))
      if (Outcome other = bestPolicyWith(lowered, cmuxNoise); other.beats(chosen))
        chosen = std::move(other);
  return chosen;
}

/// Whether some fine tuning might make this score the best.
bool PolicySearch::isClose(double score) const { return !rival || score * mostTunedShare < *rival; }

Outcome PolicySearch::bestPolicyWith(const Lowered &lowered, double cmuxNoise) {
  NoisePolicy policy{.cap = noiseCaps[0],
                     .interface =
                         options.composable ? std::optional(InterfaceNoise{1}) : std::nullopt,
                     .limitsResults = false,
                     .spreads = options.use.contains(Technique::MultiValueExtract),
                     .cmuxNoise = cmuxNoise};
  Outcome loosest = place(lowered, policy), chosen;
  // No policy adds any of these.
  for (Technique each :
       {Technique::TensorProduct, Technique::Slice, Technique::HomFloor, Technique::HomFloorAlt,
        Technique::HomSign, Technique::DigitDecomp, Technique::Tree, Technique::VerticalPacking,
        Technique::CmuxDiagram, Technique::MultiValueUnfolded, Technique::MultiValueGgsw,
        Technique::FullDomainPubMux, Technique::FullDomainProduct})
    if (options.use.contains(each) && loosest.techniques[each] == 0) {
      loosest.ruledOut = brokenRule(loosest.techniques);
      return loosest;
    }
  policy.limitsResults = true;
  auto consider = [&](const NoisePolicy &trial) {
    Outcome outcome = evaluate(lowered, trial);
    const Demand &demand = outcome.demand;
    double noise =
        std::max({demand.standard.noise, demand.fullDomain.noise,
                  demand.parities.noise / std::pow(demand.boxes, 2),
                  demand.splits.noise * std::pow(double(demand.splitBoxes) / demand.boxes, 2)});
    if (outcome.beats(chosen) || (!chosen.fitted && chosen.ruledOut.empty()))
      chosen = std::move(outcome);
    return noise;
  };

  std::vector<std::optional<InterfaceNoise>> levels{std::nullopt};
  if (options.composable && existing)
    levels = {existing->levelFor(loosest.demand)};
  else if (options.composable)
    levels = interfaceLevels(loosest.resultNoise);
  // A circuit that cannot win, even with a cheaper second key set, is only priced.
  bool canWin = !rival || isClose(lowerBound(loosest));
  for (std::optional<InterfaceNoise> level : levels) {
    policy.interface = level;
    double reached = std::numeric_limits<double>::infinity();
    for (double cap : existing ? llvm::ArrayRef(fallingCaps) : llvm::ArrayRef(noiseCaps)) {
      if (cap >= reached || (chosen.fitted && (existing || !canWin || steps.spent > steps.budget)))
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
    if (policy.liftNoise = liftNoise; hasWide && canWin && steps.spent < steps.budget)
      consider(policy);
  if ((!chosen.fitted && !std::isfinite(chosen.log2Failure)) || !canWin ||
      steps.spent > steps.budget)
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
