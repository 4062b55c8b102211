#include "compiler/Pipeline/Planner.h"

#include "compiler/Emit/EmitDigits.h"
#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Keys/Quantities.h"
#include "compiler/Keys/ResultShrinking.h"
#include "runtime/base/Error.h"
#include "runtime/model/Generations.h"
#include "runtime/model/Sharing.h"

namespace lutc {
namespace {

/// Beyond this, more caution would not make the checking pass accept a plan for existing keys.
constexpr double maxCaution = 1 << 16;

/// An encoding of the lowering's has its zone in place of its secret, and lacks what depends on
/// keys.
class Encoder {
public:
  Encoder(const Plan &plan, const PlanOptions &options)
      : plan(plan), options(options), keys(plan.interface.keys) {}

  Encoding result(const Encoding &lowered, const Signature &signature) const {
    if (isHandedOver(options, signature, lowered.isLasting))
      return handedOver(lowered.digitBits);
    const Roundings &noise = plan.fits[lowered.secret].demand.results;
    return lowered.isLasting ? lasting(lowered) : withNoise(lowered, {noise.noise, noise.tail});
  }

  Encoding parameter(const Encoding &lowered, const Signature &signature, size_t number) const {
    if (options.interface)
      if (std::optional<Encoding> old = existingEncoding(*options.interface, signature, number))
        return *old;
    if (lowered.isLasting)
      return lasting(lowered);
    const Parameter &parameter = signature.parameters[number];
    Encoding fresh = withNoise(lowered, {});
    if (fresh.isGgsw())
      fresh.gadget = keys.ggsws.at(plan.zones[lowered.secret].bits).gadget;
    fresh.maxVariance = parameterNoiseBound(plan.interface, parameter, fresh);
    double inUnits = fresh.maxVariance.value / plan.fits[lowered.secret].fitted.unit.value;
    if (fresh.form == Form::Lwe && !isFromCkks(options.ckks, parameter.name))
      fresh.phaseBits = std::max(fresh.phaseBits, plan.widePhases[lowered.secret].bitsFor(inUnits));
    return fresh;
  }

private:
  Encoding withNoise(Encoding encoding, InterfaceNoise noise) const {
    const FittedKeys &fitted = plan.fits[encoding.secret].fitted;
    encoding.secret = plan.zones[encoding.secret].secret;
    // The slack covers rounding, since the checking pass adds the same terms in another order.
    encoding.maxVariance = (1 + 1e-6) * noise.variance * fitted.unit;
    encoding.maxTail = (1 + 1e-6) * noise.tail * fitted.tailUnit;
    encoding.isLasting &= !options.composable;
    return encoding;
  }

  Encoding handedOver(int digitBits) const {
    return {.secret = handoverKey(keys).to,
            .digitBits = digitBits,
            .phaseBits = digitBits,
            .maxVariance = handoverNoise(keys)};
  }

  Encoding lasting(const Encoding &lowered) const {
    InterfaceNoise noise = plan.fits[lowered.secret].interfaceNoise.value_or(InterfaceNoise());
    return lastingUnder(options, plan.zones[lowered.secret].secret)
        .value_or(withNoise(lowered, noise));
  }

  const Plan &plan;
  const PlanOptions &options;
  const KeyParameters &keys;
};

/// Gives the plan's interface these keys, and the encodings what depends on them.
void adoptKeys(Plan &plan, const PlanKeys &keys, const PlanOptions &options) {
  Interface &interface = plan.interface;
  interface.keys = keys.keys;
  plan.zones = keys.zones;
  Encoder encoder(plan, options);
  for (auto [entry, parameters, results] :
       llvm::zip(interface.entries, plan.parameters, plan.results)) {
    entry.results.clear();
    for (const Encoding &result : results)
      entry.results.push_back(encoder.result(result, entry.signature));
    if (llvm::all_equal(entry.results))
      entry.results.resize(1);
    entry.parameters.clear();
    // A public parameter's encoding is never used.
    Encoding unused = entry.results.front();
    unused.isLasting = false;
    for (auto [i, parameter] : llvm::enumerate(entry.signature.parameters))
      entry.parameters.push_back(
          parameter.isPublic ? unused : encoder.parameter(parameters[i], entry.signature, i));
  }
  double log2Chance = 0;
  for (const ZoneFit &fit : plan.fits)
    log2Chance = std::min(log2Chance, log2ChanceOfRounding(options, fit.demand));
  shrinkResults(interface, options, log2Chance);
  if (std::vector<KeyCounts> &before = interface.keys.extensions;
      !before.empty() && before.back() == countsOf(interface.keys))
    before.pop_back();
  digit::setInterface(*plan.digits, interface);
  digit::setZones(*plan.digits, plan.zones);
}

void noteChoices(Plan &plan, const Workshop &shop, const Realization &realized,
                 const Mapper *mapper) {
  const Program &program = shop.program;
  std::vector<double> prices(program.classes.size());
  for (const Outcome &outcome : realized.outcomes)
    for (auto [total, price] : llvm::zip(prices, pricesOf(outcome, shop.options.costs)))
      total += price;
  llvm::DenseMap<mlir::Location, int> dearest;
  for (const EntryPoint &entry : program.entries)
    for (const Site &site : entry.sites) {
      plan.choices[site.op->getLoc()].rules |= realized.lowered->usage[site.classId].rules;
      int &id = dearest.try_emplace(site.op->getLoc(), site.classId).first->second;
      id = prices[site.classId] > prices[id] ? site.classId : id;
    }
  std::map<int, std::optional<RunnerUp>> runnersUp;
  for (auto [location, id] : dearest) {
    auto [known, isNew] = runnersUp.try_emplace(id);
    if (isNew && mapper)
      known->second = mapper->runnerUpOf(id, realized.lowered->usage[id].rules);
    plan.choices[location].zone = realized.mapping.choices[id].zone;
    plan.choices[location].runnerUp = known->second;
  }
}

Plan planOf(Workshop &shop, Realization &realized, const Mapper *mapper = nullptr) {
  quietenKeys(shop, realized);
  const Program &program = shop.program;
  Plan plan{.mapping = realized.mapping,
            .digits = emitDigits(program, realized),
            .alternatives = {{realized.description(), "", realized.seconds, realized.rotations,
                              realized.keyBytes}},
            .choices = llvm::DenseMap<mlir::Location, PlaceChoice>(),
            .fits = realized.fits,
            .parameters = realized.lowered->parameters,
            .program = program.module,
            .caution = shop.caution};
  if (mapper)
    llvm::copy_if(mapper->alternatives(), std::back_inserter(plan.alternatives),
                  [chosen = realized.description()](const Alternative &other) {
                    return other.description != chosen;
                  });
  noteChoices(plan, shop, realized, mapper);
  plan.interface.composable = shop.options.composable;
  plan.interface.ckks = shop.options.ckks;
  for (auto [entry, parts] : llvm::zip(program.entries, realized.lowered->results)) {
    plan.interface.entries.emplace_back(entry.signature);
    std::vector<Encoding> &results = plan.results.emplace_back();
    for (auto [part, digits] : llvm::zip(entry.results, parts)) {
      const Zone &zone = plan.mapping.zones[digits.zone];
      results.push_back({.secret = digits.zone,
                         .digitBits = resultDigitBits(shop.options, zone, part.isHandedOver),
                         .phaseBits = zone.selectorBits + 1,
                         .isLasting = part.isLasting});
    }
  }
  for (const ZoneCircuits &zone : realized.lowered->zones)
    plan.widePhases.push_back(widePhasesOf(zone));
  adoptKeys(plan, realized.keys, shop.options);
  return plan;
}

/// One run of the mapper.
struct Search {
  Search(const Program &program, const PlanOptions &options, Objective objective = Objective::Time,
         double caution = 1)
      : shop(program, options, objective, caution), mapper(shop), found(mapper.run()) {}

  Plan finish() { return planOf(shop, found.value(), &mapper); } // NOLINT(*-optional-access)

  /// Why existing keys do not serve, going by the trial that came nearest.
  std::string nearestMiss() const {
    const Trial::Figures &nearest = mapper.nearest().figures;
    bool isTooNoisy = !nearest.ruledOut.empty() && std::isfinite(nearest.log2Failure);
    std::string note =
        shop.options.sharedKey
            ? "\nnote: a shared key cannot be extended; without --interface it gets a new one"
            : "\nnote: with --extend it gets more keys, which clients make with 'evalkey'";
    if (isTooNoisy && nearest.log2Failure < -1)
      note += "\nnote: with --failure " + formatChance(std::ceil(nearest.log2Failure)) +
              " it can keep these";
    return "the program cannot be compiled for this interface: " +
           (isTooNoisy ? nearest.ruledOut : mapper.commonestReason()) + note;
  }

  Workshop shop;
  Mapper mapper;
  std::optional<Realization> found;
};

std::optional<Plan> tryPlan(const Program &program, const PlanOptions &options) {
  Search search(program, options);
  return search.found ? std::optional(search.finish()) : std::nullopt;
}

/// For when the search for speed finds no keys. It loosens one limit after another, to say which
/// stands in the way and how far it must move. The smallest keys may fit after all, and are then
/// taken.
std::optional<Plan> planOrExplainLimit(const Program &program, PlanOptions options) {
  std::string limit = formatBytes(options.maxKeyBytes), budget = formatChance(options.log2Failure);
  uint64_t allowed = std::exchange(options.maxKeyBytes, std::numeric_limits<uint64_t>::max());
  if (Search smallest(program, options, Objective::KeySize); smallest.found) {
    uint64_t bytes = smallest.found->keyBytes;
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
    return Search(program, options).found.has_value();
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
std::optional<Plan> nearestPlan(const Program &program, PlanOptions options,
                                const Trial::Figures &nearest) {
  double excess = nearest.log2Failure - options.log2Failure;
  if (excess <= 0 || excess > std::log2(nearest.rotations + 1))
    return std::nullopt;
  options.log2Failure = nearest.log2Failure + 1e-6;
  return tryPlan(program, options);
}

void requireSameParameters(const Program &program, const PlanOptions &options) {
  for (const EntryPoint &entry : program.entries)
    if (options.interface)
      requireSameParameters(*options.interface, entry.signature);
}

std::optional<Plan> carryOut(const Program &program, const PlanOptions &options,
                             const Mapping &mapping, std::string *ruledOut = nullptr) {
  Workshop shop(program, options, Objective::Time, 1);
  Realization realized = realize(shop, mapping);
  if (ruledOut)
    *ruledOut = realized.ruledOut;
  return realized.ruledOut.empty() ? std::optional(planOf(shop, realized)) : std::nullopt;
}

Plan planOrThrow(const Program &program, const PlanOptions &options) {
  requireSameParameters(program, options);
  if (std::optional<Mapping> recorded = recordedMapping(program)) {
    std::string ruledOut;
    if (std::optional<Plan> plan = carryOut(program, options, *recorded, &ruledOut))
      return std::move(*plan);
    throw Error("the recorded choice allows no plan: " + ruledOut);
  }
  Search search(program, options);
  if (search.found)
    return search.finish();
  if (options.hasKeys()) {
    if (std::optional<Plan> plan = nearestPlan(program, options, search.mapper.nearest().figures))
      return std::move(*plan);
    throw Error(search.nearestMiss());
  }
  if (search.mapper.lackedKeys())
    if (std::optional<Plan> plan = planOrExplainLimit(program, options))
      return std::move(*plan);
  throw Error("no plan for this program meets the options: " + search.mapper.commonestReason() +
              "\nnote: without --use, --avoid, --digit-bits" + (options.ckks ? ", --ckks" : "") +
              " and --composable, every program has a plan");
}

} // namespace

Plan planProgram(mlir::ModuleOp program, const PlanOptions &options) {
  return planOrThrow(Program(program, options), options);
}

std::optional<Plan> tryPlanProgram(mlir::ModuleOp module, const PlanOptions &options) {
  Program program(module, options);
  requireSameParameters(program, options);
  return tryPlan(program, options);
}

void mapProgram(mlir::ModuleOp module, const PlanOptions &options) {
  Program program(module, options);
  Mapping mapping = planOrThrow(program, options).mapping;
  Workshop shop(program, options, Objective::Time, 1);
  recordMapping(program, mapping, shop.lowering.run(mapping, Sample::wholeOf(program))->usage);
}

std::optional<Plan> planWith(mlir::ModuleOp module, const PlanOptions &options,
                             llvm::function_ref<Mapping(const Program &)> mappingOf) {
  Program program(module, options);
  return carryOut(program, options, mappingOf(program));
}

std::optional<Plan> planWith(mlir::ModuleOp module, const PlanOptions &options, const Zone &zone,
                             const Recipe &recipe) {
  return planWith(module, options, [&](const Program &program) {
    return Mapping{{zone}, std::vector(program.classes.size(), Choice{0, recipe})};
  });
}

bool refit(Plan &plan, const PlanOptions &options, double factor) {
  if (options.hasKeys()) {
    double caution = plan.caution * plan.caution * factor;
    if (caution > maxCaution)
      return false;
    Program program(plan.program, options);
    Search search(program, options, Objective::Time, caution);
    if (!search.found)
      throw Error(search.nearestMiss());
    plan = search.finish();
    return true;
  }
  auto signatures = llvm::map_to_vector<1>(
      plan.interface.entries, [](const EntryInterface &entry) { return entry.signature; });
  ParameterSearch parameters(options, Objective::Time, chooseHandoverKeys(options, signatures));
  for (ZoneFit &fit : plan.fits) {
    fit.demand.scaleNoise(factor);
    if (std::optional<InterfaceNoise> &noise = fit.interfaceNoise)
      noise = {noise->variance * factor, noise->tail * factor};
    fit.demand.unit = 1 / factor * fit.demand.unit;
    fit.demand.tailUnit = 1 / factor * fit.demand.tailUnit;
    std::optional<FittedKeys> fitted = parameters.fit(fit.demand, fit.work);
    if (!fitted)
      return false;
    fit.fitted = std::move(*fitted);
  }
  std::optional<PlanKeys> keys = assembleKeys(plan.fits, options, parameters);
  if (keys)
    adoptKeys(plan, *keys, options);
  return keys.has_value();
}

} // namespace lutc
