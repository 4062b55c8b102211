// The search has three levels. The outer one walks over configurations, from the seeds downhill;
// for each circuit, the middle one tries bounds on noise, which trade refreshes against parameters;
// and the inner one is the parameter search. It is bounded by steps, so it ends the same way
// everywhere.
#include "compiler/Planner/Planner.h"

#include "compiler/Lowering/LutToCircuit.h"
#include "compiler/Planner/Candidates.h"
#include "compiler/Planner/EmitDigits.h"
#include "compiler/Planner/ExistingInterface.h"
#include "compiler/Planner/ExistingKeys.h"
#include "compiler/Planner/Quantities.h"
#include "compiler/Planner/ResultShrinking.h"
#include "runtime/base/Error.h"
#include "runtime/model/Digits.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/PublicKey.h"

#include <deque>

namespace lutc {
namespace {

/// The search may take this many steps, or so many times those of its first plan if that is more.
constexpr size_t leastStepBudget = 60'000'000, budgetInFirstPlans = 4;
/// How many of the best seeds are improved one choice at a time.
constexpr size_t seedsImproved = 4;
/// The loosest first. The step from one level of rotation gadget to two lies near 256.
constexpr double noiseCaps[] = {1 << 18, 256, 1024, 64, 1 << 14, 16};
/// Keys that exist cost the same under any cap, so the loosest that fits them is the best.
constexpr double fallingCaps[] = {1 << 18, 1 << 14, 4096, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2};
/// Besides a refresh, a composable interface's keys allow for a selector of refreshed digits whose
/// squared weights add up to this many times the square of its boxes.
constexpr double reservedSelectorNoise = 1;
/// Beyond this, more caution would not make the checking pass accept a plan for existing keys.
constexpr double maxCaution = 1 << 16;
/// Besides the policy's own. These matter only beside lookups, whose noise is the unit.
constexpr double otherCmuxNoises[] = {0.5, 128};
/// Likewise. With the last, the lookups' own key is quiet enough for most lifts.
constexpr double otherLiftNoises[] = {512, 8, 1 << 16};

constexpr std::string_view noKeys = "no secure keys of the allowed size meet the failure budget";

/// The best way found to run one configuration's circuits.
struct Outcome {
  NoisePolicy policy;
  Demand demand;
  Workload work;
  TechniqueCounts techniques;
  std::vector<InterfaceNoise> resultNoise;
  size_t rotations = 0;
  std::optional<FittedKeys> fitted;
  std::string ruledOut;
  /// How far existing keys are from serving, which leads the search towards circuits that they do.
  double log2Failure = std::numeric_limits<double>::infinity();

  bool beats(const Outcome &other) const {
    if (!fitted && !other.fitted)
      return log2Failure < other.log2Failure;
    return fitted && (!other.fitted || fitted->score < other.fitted->score * (1 - 1e-9));
  }
};

/// The circuits of all entry points under one configuration.
struct Lowered {
  Configuration configuration;
  std::deque<Circuit> circuits;
  std::deque<Placer> placers;
  /// As in `Demand`.
  size_t inputPhases = 0;
  int spareInputBits = 0;
};

/// Gives the plan's interface these keys, and the encodings what depends on them.
void adoptKeys(Plan &plan, const FittedKeys &fitted, const PlanOptions &options) {
  // The slack covers rounding, since the checking pass adds the same terms in another order.
  auto limit = [&](Encoding &encoding, InterfaceNoise noise) {
    encoding.maxVariance = (1 + 1e-6) * noise.variance * fitted.unit;
    encoding.maxTail = (1 + 1e-6) * noise.tail * fitted.tailUnit;
  };
  Interface &interface = plan.interface;
  interface.keys = fitted.keys;
  for (EntryInterface &entry : interface.entries) {
    const Roundings &results = plan.demand.results;
    limit(entry.result, plan.interfaceNoise.value_or(InterfaceNoise{results.noise, results.tail}));
    for (auto [parameter, input] : llvm::zip(entry.signature.parameters, entry.parameters)) {
      input.maxVariance = parameter.isPublic ? fitted.keys.secrets[0].variance()
                                             : inputNoiseBound(fitted.keys, parameter.shape, input);
      if (plan.interfaceNoise)
        limit(input, *plan.interfaceNoise);
      if (input.isGgsw())
        input.gadget = fitted.keys.ggsws.at(0).gadget;
    }
  }
  if (options.interface)
    keepEncodings(interface, *options.interface);
  shrinkResults(interface, options, log2ChanceOfRounding(options, plan.demand));
  digit::setInterface(*plan.digits, interface);
  (*plan.digits)
      ->setAttr(digit::liftKeysAttrName,
                mlir::DenseI32ArrayAttr::get(plan.digits->getContext(), fitted.liftKeys));
  if (fitted.pickKey > 0)
    (*plan.digits)
        ->setAttr(digit::pickKeyAttrName,
                  mlir::Builder(*plan.digits).getI32IntegerAttr(fitted.pickKey));
}

class Search {
public:
  Search(mlir::ModuleOp program, const PlanOptions &options, Objective objective,
         double caution = 1)
      : program(program), options(options), symbols(program), candidates(program, options),
        parameters(options, objective), caution(caution) {
    for (auto function : program.getOps<mlir::func::FuncOp>())
      functions.emplace_back(function, symbols);
    if (!options.interface)
      return;
    existing.emplace(options, caution);
    for (const FunctionLowering &function : functions)
      requireSameParameters(*options.interface, function.signature);
  }

  /// Whether it found a plan.
  bool run() {
    std::vector<Configuration> seeds = candidates.seeds();
    isSeeding = true;
    for (const Configuration &seed : seeds)
      if (spent < stepLimit())
        visit(seed);
    isSeeding = false;
    // A forced technique may apply nowhere, and looking for a place must end.
    if (!best && !options.use.empty())
      budget = spent + std::max(leastStepBudget, spent);
    llvm::erase_if(seeds, [&](const Configuration &seed) { return !outcomes.contains(seed); });
    llvm::stable_sort(seeds, [&](const Configuration &a, const Configuration &b) {
      return outcomes[a].beats(outcomes[b]);
    });
    for (auto [i, seed] : llvm::enumerate(seeds))
      if (i < seedsImproved || !best)
        descend(seed);
    return best != nullptr;
  }

  const Outcome &visit(const Configuration &configuration) {
    auto [place, isNew] = outcomes.try_emplace(configuration);
    Outcome &outcome = place->second;
    if (!isNew)
      return outcome;
    size_t before = spent;
    try {
      std::unique_ptr<Lowered> lowered = lower(configuration);
      outcome = bestPolicy(*lowered);
      if (outcome.fitted && !best)
        budget = spent + std::max(leastStepBudget, budgetInFirstPlans * (spent - before));
      if (outcome.fitted && (!best || replacesBest(configuration, outcome)))
        best = std::move(lowered);
    } catch (const Unfit &reason) {
      outcome.ruledOut = reason.what();
    } catch (const OutOfSteps &) {
      spent = stepLimit();
      outcome.ruledOut = "the search ended before this was lowered";
    }
    return outcome;
  }

  const Outcome &bestOutcome() const { return outcomes.at(best->configuration); }

  bool lackedKeys() const {
    return llvm::any_of(outcomes,
                        [](const auto &entry) { return entry.second.ruledOut == noKeys; });
  }

  /// The reason that ruled out most configurations that could at least be lowered.
  std::string commonestReason() const {
    std::map<std::string, size_t> counts;
    for (const auto &[configuration, outcome] : outcomes)
      counts[outcome.ruledOut] += outcome.demand.boxes > 0 ? outcomes.size() : 1;
    return llvm::max_element(counts, llvm::less_second())->first;
  }

  const Outcome &nearestOutcome() const {
    return llvm::min_element(outcomes, [](auto &a, auto &b) { return a.second.beats(b.second); })
        ->second;
  }

  /// Why existing keys do not serve, going by the configuration that came nearest.
  std::string nearestMiss() const {
    const Outcome &nearest = nearestOutcome();
    std::string note = "\nnote: without --interface it gets new keys";
    if (nearest.log2Failure < -1)
      note += ", and with --failure " + formatChance(std::ceil(nearest.log2Failure)) +
              " it can keep these";
    return "the program cannot be compiled for this interface: " +
           (std::isfinite(nearest.log2Failure) ? nearest.ruledOut : commonestReason()) + note;
  }

  Plan finish() {
    const Outcome &outcome = bestOutcome();
    Plan plan{.configuration = best->configuration,
              .digits = mlir::ModuleOp::create(program.getLoc()),
              .alternatives = alternatives(),
              .demand = outcome.demand,
              .work = outcome.work,
              .interfaceNoise = outcome.policy.interface,
              .program = program,
              .caution = caution};
    const Configuration &configuration = plan.configuration;
    plan.interface.composable = options.composable;
    for (auto [function, circuit, placer] : llvm::zip(functions, best->circuits, best->placers)) {
      emitDigits(*plan.digits, function.function, circuit, configuration,
                 placer.place(outcome.policy));
      EntryInterface &entry = plan.interface.entries.emplace_back(function.signature);
      entry.result = {0, configuration.digitBits, configuration.selectorBits + 1};
      for (size_t i = 0; i < function.signature.parameters.size(); ++i) {
        Encoding &encoding = entry.parameters.emplace_back(function.encodingOf(i, configuration));
        encoding.phaseBits = std::max(encoding.phaseBits, placer.wideScales().inputBits(int(i)));
      }
    }
    adoptKeys(plan, *outcome.fitted, options);
    return plan;
  }

private:
  /// Seeds may use half of the budget.
  size_t stepLimit() const { return isSeeding ? budget / 2 : budget; }

  /// Of equals, the one with the fewest unusual choices is kept.
  bool replacesBest(const Configuration &configuration, const Outcome &outcome) const {
    return outcome.beats(bestOutcome()) ||
           (!bestOutcome().beats(outcome) &&
            describe(configuration).size() < describe(best->configuration).size());
  }

  void descend(Configuration current) {
    for (bool moved = true; moved;) {
      moved = false;
      for (size_t i = 0; i < candidates.neighbours(current).size() && spent < budget; ++i) {
        Configuration next = candidates.neighbours(current)[i];
        if (visit(next).beats(outcomes[current])) {
          current = next;
          moved = true;
        }
      }
    }
  }

  std::unique_ptr<Lowered> lower(const Configuration &configuration) {
    auto lowered = std::make_unique<Lowered>(configuration);
    for (const FunctionLowering &function : functions)
      for (size_t i = 0; i < function.signature.parameters.size(); ++i)
        noteInput(*lowered, function, i, 0);
    lowered->spareInputBits = 0;
    SelectorFinder &finder =
        finders.try_emplace(configuration.selectorSize(), configuration.selectorSize())
            .first->second;
    for (const FunctionLowering &function : functions) {
      Circuit &circuit = lowered->circuits.emplace_back();
      CircuitBuilder builder(circuit, lowered->configuration, finder,
                             stepLimit() - std::min(spent, stepLimit()));
      function.lower(builder, circuit);
      spent += builder.steps();
      const Placer &placer =
          lowered->placers.emplace_back(circuit, lowered->configuration, options);
      for (size_t i = 0; i < function.signature.parameters.size(); ++i)
        noteInput(*lowered, function, i, placer.wideScales().inputBits(int(i)));
    }
    return lowered;
  }

  /// Throws `Unfit` if the parameter's ciphertexts exist, and the configuration cannot read them.
  void noteInput(Lowered &lowered, const FunctionLowering &function, size_t parameter,
                 int phaseBits) const {
    const Signature &signature = function.signature;
    if (signature.parameters[parameter].isPublic || (!options.publicKey && !options.interface))
      return;
    Encoding encoding = function.encodingOf(parameter, lowered.configuration);
    encoding.phaseBits = std::max(encoding.phaseBits, phaseBits);
    if (options.publicKey && encoding.isGgsw())
      throw Unfit("a public key cannot encrypt GGSW inputs");
    lowered.inputPhases =
        std::max(lowered.inputPhases, phaseCount(signature.parameters[parameter].shape, encoding));
    if (!options.interface)
      return;
    if (std::string reason = encodingMismatch(*options.interface, signature, parameter, encoding);
        !reason.empty())
      throw Unfit(reason);
    if (const Encoding *old = existingEncoding(*options.interface, signature, parameter))
      lowered.spareInputBits =
          std::max(lowered.spareInputBits, old->phaseBits - encoding.phaseBits);
  }

  std::string brokenRule(const TechniqueCounts &counts) const {
    for (const TechniqueInfo &info : allTechniques()) {
      if (options.use.contains(info.technique) && counts[info.technique] == 0)
        return "'" + std::string(info.name) + "' applies nowhere";
      if (options.avoid.contains(info.technique) && counts[info.technique] > 0)
        return "it needs '" + std::string(info.name) + "'";
    }
    return "";
  }

  Outcome place(const Lowered &lowered, const NoisePolicy &policy) {
    Outcome outcome{.policy = policy};
    outcome.demand = {.boxes = lowered.configuration.selectorSize(),
                      .narrowBoxes = policy.narrowBoxes,
                      .inputPhases = lowered.inputPhases,
                      .spareInputBits = lowered.spareInputBits};
    size_t packings = 0, bootstrappedBits = 0;
    std::vector<BatchWork> batches;
    for (const Placer &placer : lowered.placers) {
      Placement placement = placer.place(policy);
      spent += placement.effort;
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
      double reserved = existing ? 0 : reservedSelectorNoise * std::pow(outcome.demand.boxes, 2);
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
    bool isSplit = options.splitKeys() == PlanOptions::Choice::Always;
    outcome.techniques[isSplit ? Technique::SplitFft : techniqueOf(options.backends().front())] =
        outcome.rotations;
    return outcome;
  }

  void countInputs(Outcome &outcome, const Configuration &configuration) const {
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

  Outcome evaluate(const Lowered &lowered, const NoisePolicy &policy) {
    Outcome outcome = place(lowered, policy);
    outcome.ruledOut = brokenRule(outcome.techniques);
    const Roundings &results = outcome.demand.results;
    if (policy.interface && !policy.interface->allows({results.noise, results.tail}, 1e-7))
      outcome.ruledOut = "its results are too noisy to be inputs";
    size_t narrow = outcome.demand.narrow.count;
    if (policy.narrowBoxes > 0 &&
        (narrow == 0 || narrow >= outcome.rotations - outcome.demand.circuitBootstraps()))
      outcome.ruledOut = "one of its two key sets is unused";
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

  std::optional<FittedKeys> fit(const Demand &demand, const Workload &work) {
    std::optional<FittedKeys> fitted = parameters.fit(demand, work);
    spent += parameters.takeSteps() + (demand.cmuxNoise > 0 ? 30000 : 0);
    return fitted;
  }

  /// What this work would score if nothing in it were noisy, which no policy can beat.
  double lowerBound(const Outcome &loosest) {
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

  /// The variances worth trying for a composable interface: that of a refresh, and those that the
  /// results have anyway.
  static std::vector<std::optional<InterfaceNoise>>
  interfaceLevels(std::vector<InterfaceNoise> results) {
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

  Outcome bestPolicy(const Lowered &lowered) {
    std::optional<double> known = existing ? existing->cmuxShare() : std::nullopt;
    Outcome chosen = bestPolicyWith(lowered, known.value_or(NoisePolicy().cmuxNoise));
    bool isMixed =
        chosen.demand.cmuxNoise > 0 && chosen.demand.lookups() > size_t(options.composable);
    for (double cmuxNoise : otherCmuxNoises)
      if (isMixed && spent < budget && (!chosen.fitted || isClose(chosen.fitted->score)))
        if (Outcome other = bestPolicyWith(lowered, cmuxNoise); other.beats(chosen))
          chosen = std::move(other);
    return chosen;
  }

  /// Whether some fine tuning might make this score the best.
  bool isClose(double score) const { return !best || score * 0.8 < bestOutcome().fitted->score; }

  Outcome bestPolicyWith(const Lowered &lowered, double cmuxNoise) {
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
    bool canWin = !best || isClose(lowerBound(loosest));
    for (std::optional<InterfaceNoise> level : levels) {
      policy.interface = level;
      double reached = std::numeric_limits<double>::infinity();
      for (double cap : existing ? llvm::ArrayRef(fallingCaps) : llvm::ArrayRef(noiseCaps)) {
        if (cap >= reached || (chosen.fitted && (existing || !canWin || spent > budget)))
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
      if (policy.liftNoise = liftNoise; hasWide && canWin && spent < budget)
        consider(policy);
    if ((!chosen.fitted && !std::isfinite(chosen.log2Failure)) || !canWin || spent > budget)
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

  std::vector<Alternative> alternatives() const {
    std::vector<const std::pair<const Configuration, Outcome> *> tried;
    for (const auto &entry : outcomes)
      tried.insert(entry.first == best->configuration ? tried.begin() : tried.end(), &entry);
    std::stable_sort(tried.begin() + 1, tried.end(),
                     [](auto *a, auto *b) { return a->second.beats(b->second); });
    std::vector<Alternative> list;
    for (const auto *entry : tried) {
      const auto &[configuration, outcome] = *entry;
      Alternative next{describe(configuration), outcome.ruledOut};
      if (outcome.fitted) {
        next.description += outcome.demand.narrow.count > 0 ? ", two key sets" : "";
        next.seconds = outcome.fitted->seconds;
        next.rotations = outcome.rotations;
        next.keyBytes = evalKeyFileBytes(outcome.fitted->keys);
      }
      // Choices that make no difference to this program give one plan, under its plainest name.
      auto same = llvm::find_if(list, [&](const Alternative &other) {
        return outcome.fitted && std::tie(other.seconds, other.rotations, other.keyBytes) ==
                                     std::tie(next.seconds, next.rotations, next.keyBytes);
      });
      if (same == list.end())
        list.push_back(std::move(next));
      else if (same != list.begin() && next.description.size() < same->description.size())
        same->description = next.description;
    }
    return list;
  }

  mlir::ModuleOp program;
  const PlanOptions &options;
  mlir::SymbolTable symbols;
  Candidates candidates;
  ParameterSearch parameters;
  double caution;
  std::optional<ExistingKeys> existing;
  std::deque<FunctionLowering> functions;
  std::map<int, SelectorFinder> finders;
  std::map<Configuration, Outcome> outcomes;
  std::unique_ptr<Lowered> best;
  /// There is no limit until there is a plan.
  size_t spent = 0, budget = std::numeric_limits<size_t>::max();
  bool isSeeding = false;
};

/// For when the search for speed finds no keys. It loosens one limit after another, to say which
/// stands in the way and how far it must move. The smallest keys may fit after all, and are then
/// taken.
std::optional<Plan> planOrExplainLimit(mlir::ModuleOp program, PlanOptions options) {
  std::string limit = formatBytes(options.maxKeyBytes), budget = formatChance(options.log2Failure);
  uint64_t allowed = std::exchange(options.maxKeyBytes, std::numeric_limits<uint64_t>::max());
  if (Search smallest(program, options, Objective::KeySize); smallest.run()) {
    uint64_t bytes = evalKeyFileBytes(smallest.bestOutcome().fitted->keys);
    // The limit holds again for a key that packs results.
    options.maxKeyBytes = allowed;
    if (bytes <= allowed)
      return smallest.finish();
    throw Error(
        llvm::formatv("no plan has an evaluation key within {0}\nnote: the smallest is {1}: pass "
                      "--max-key-size {2}",
                      limit, formatBytes(bytes), formatSizeOption(bytes)));
  }
  options.maxKeyBytes = allowed;
  auto canMeet = [&](double log2Failure) {
    options.log2Failure = log2Failure;
    return Search(program, options, Objective::Time).run();
  };
  double unmet = options.log2Failure, met = PlanOptions().log2Failure;
  if (unmet < met && canMeet(met)) {
    while (unmet < 1.02 * met) {
      double middle = -std::round(std::sqrt(unmet * met));
      (canMeet(middle) ? met : unmet) = middle;
    }
    throw Error(llvm::formatv("no plan fails as seldom as {0}\nnote: --failure {1} can be met",
                              budget, formatChance(met)));
  }
  return std::nullopt;
}

/// The estimate takes every selector for the noisiest, so the checking pass may still accept a
/// circuit that misses the budget by less than their number.
std::optional<Plan> nearestPlan(mlir::ModuleOp program, PlanOptions options,
                                const Outcome &nearest) {
  double excess = nearest.log2Failure - options.log2Failure;
  if (excess > std::log2(nearest.demand.rotations() + 1))
    return std::nullopt;
  options.log2Failure = nearest.log2Failure + 1e-6;
  return tryPlanProgram(program, options);
}

} // namespace

Plan planProgram(mlir::ModuleOp program, const PlanOptions &options) {
  Search search(program, options, Objective::Time);
  if (search.run())
    return search.finish();
  if (options.interface) {
    if (std::optional<Plan> plan = nearestPlan(program, options, search.nearestOutcome()))
      return std::move(*plan);
    throw Error(search.nearestMiss());
  }
  if (search.lackedKeys())
    if (std::optional<Plan> plan = planOrExplainLimit(program, options))
      return std::move(*plan);
  throw Error(
      "no plan for this program meets the options: " + search.commonestReason() +
      "\nnote: without --use, --avoid, --digit-bits and --composable, every program has a plan");
}

std::optional<Plan> tryPlanProgram(mlir::ModuleOp program, const PlanOptions &options) {
  Search search(program, options, Objective::Time);
  return search.run() ? std::optional(search.finish()) : std::nullopt;
}

std::optional<Plan> planWith(mlir::ModuleOp program, const PlanOptions &options,
                             const Configuration &configuration) {
  Search search(program, options, Objective::Time);
  return search.visit(configuration).fitted ? std::optional(search.finish()) : std::nullopt;
}

bool refit(Plan &plan, const PlanOptions &options, double factor) {
  if (options.interface) {
    double caution = plan.caution * plan.caution * factor;
    Search search(plan.program, options, Objective::Time, caution);
    if (caution > maxCaution)
      return false;
    if (!search.run())
      throw Error(search.nearestMiss());
    plan = search.finish();
    return true;
  }
  plan.demand.scaleNoise(factor);
  if (std::optional<InterfaceNoise> &noise = plan.interfaceNoise)
    noise = {noise->variance * factor, noise->tail * factor};
  std::optional<FittedKeys> fitted =
      ParameterSearch(options, Objective::Time).fit(plan.demand, plan.work);
  if (!fitted)
    return false;
  adoptKeys(plan, *fitted, options);
  return true;
}

} // namespace lutc
