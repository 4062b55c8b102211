// The search has three levels. This, the outer one, walks over configurations, from the seeds
// downhill; then come `PolicySearch` and `ParameterSearch`. It is bounded by steps, so it ends the
// same way everywhere.
#include "compiler/Planner/Planner.h"

#include "compiler/Lowering/LutToCircuit.h"
#include "compiler/Planner/Candidates.h"
#include "compiler/Planner/EmitDigits.h"
#include "compiler/Planner/ExistingInterface.h"
#include "compiler/Planner/PolicySearch.h"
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
/// Beyond this, more caution would not make the checking pass accept a plan for existing keys.
constexpr double maxCaution = 1 << 16;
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
        policies(options, objective, functions, caution, steps), caution(caution) {
    for (auto function : program.getOps<mlir::func::FuncOp>())
      functions.emplace_back(function, symbols);
    if (!options.interface)
      return;
    for (const FunctionLowering &function : functions)
      requireSameParameters(*options.interface, function.signature);
  }

  /// Whether it found a plan.
  bool run() {
    std::vector<Configuration> seeds = candidates.seeds();
    isSeeding = true;
    for (const Configuration &seed : seeds)
      if (steps.spent < stepLimit())
        visit(seed);
    isSeeding = false;
    // A forced technique may apply nowhere, and looking for a place must end.
    if (!best && !options.use.empty())
      steps.budget = steps.spent + std::max(leastStepBudget, steps.spent);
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
    size_t before = steps.spent;
    try {
      std::unique_ptr<Lowered> lowered = lower(configuration);
      outcome = policies.bestPolicy(*lowered, best ? std::optional(bestOutcome().fitted->score)
                                                   : std::nullopt);
      if (outcome.fitted && !best)
        steps.budget =
            steps.spent + std::max(leastStepBudget, budgetInFirstPlans * (steps.spent - before));
      if (outcome.fitted && (!best || replacesBest(configuration, outcome)))
        best = std::move(lowered);
    } catch (const Unfit &reason) {
      outcome.ruledOut = reason.what();
    } catch (const OutOfSteps &) {
      steps.spent = stepLimit();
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
  size_t stepLimit() const { return isSeeding ? steps.budget / 2 : steps.budget; }

  /// Of equals, the one with the fewest unusual choices is kept.
  bool replacesBest(const Configuration &configuration, const Outcome &outcome) const {
    return outcome.beats(bestOutcome()) ||
           (!bestOutcome().beats(outcome) &&
            describe(configuration).size() < describe(best->configuration).size());
  }

  void descend(Configuration current) {
    for (bool moved = true; moved;) {
      moved = false;
      std::vector<Configuration> around = candidates.neighbours(current);
      for (size_t i = 0; i < around.size() && steps.spent < steps.budget; ++i)
        if (visit(around[i]).beats(outcomes[current])) {
          current = around[i];
          around = candidates.neighbours(current);
          moved = true;
        }
    }
  }

  std::unique_ptr<Lowered> lower(const Configuration &configuration) {
    auto lowered = std::make_unique<Lowered>(configuration);
    for (const FunctionLowering &function : functions)
      for (size_t i = 0; i < function.signature.parameters.size(); ++i)
        noteInput(*lowered, function, i, 0);
    // That was only to refuse early. Wide values may yet use the bits that seemed spare.
    lowered->spareInputBits = 0;
    SelectorFinder &finder =
        finders.try_emplace(configuration.selectorSize(), configuration.selectorSize())
            .first->second;
    for (const FunctionLowering &function : functions) {
      Circuit &circuit = lowered->circuits.emplace_back();
      CircuitBuilder builder(circuit, lowered->configuration, finder,
                             stepLimit() - std::min(steps.spent, stepLimit()));
      function.lower(builder, circuit);
      steps.spent += builder.steps();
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
        next.description += outcome.demand.narrow.count > 0 ? ", a second small secret" : "";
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
  std::deque<FunctionLowering> functions;
  SearchSteps steps;
  PolicySearch policies;
  double caution;
  std::map<int, SelectorFinder> finders;
  std::map<Configuration, Outcome> outcomes;
  std::unique_ptr<Lowered> best;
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
    if (caution > maxCaution)
      return false;
    Search search(plan.program, options, Objective::Time, caution);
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
