#include "compiler/Mapper/PartSearch.h"

#include "runtime/model/FileSize.h"

#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace lutc {
namespace {

constexpr size_t unlimited = std::numeric_limits<size_t>::max() / 32;
/// Once there is a plan, a site is given up after this many steps more than a multiple of its
/// least.
constexpr size_t spareSiteSteps = 1'000'000, siteStepMultiple = 16;
/// Tuning is taken to gain no more than this.
constexpr double mostTuningGain = 1.6;
/// For each start that is asked for. Until a search has taken so many steps, it tries further ones.
constexpr size_t quickSteps = 5'000'000;
/// Among so few, one rule can save most of them. But it gains no more than the factor.
constexpr size_t fewRotations = 16;
constexpr double outOfReach = 5;
/// A program that takes this long gets twice the least budget.
constexpr double slowSeconds = 2;
constexpr size_t dearestClasses = 6;
constexpr int mostMisses = 3;
constexpr double farBehind = 3;
/// A megabyte of key counts as this share of the time, up to a limit.
constexpr double sharePerMegabyte = 1.5e-4, mostKeyShare = 0.04;
/// Inputs as GGSW bits are several times as large to send, so they must save this much.
constexpr double ggswInputShare = 0.05;
/// So that depth breaks ties, and so does key size in a plan that takes no time.
constexpr double sharePerDoubledDepth = 1e-3, secondsPerKeyByte = 1e-12;

Mapping mappingOf(const Candidate &candidate, const llvm::BitVector &classes) {
  Mapping mapping{{candidate.zone}};
  for (auto [id, recipe] : llvm::enumerate(candidate.recipes))
    mapping.choices.push_back({classes[id] ? 0 : noZone, recipe});
  return mapping;
}

/// For all the classes that have its job.
Candidate withRule(const Trial &trial, RuleId rule) {
  Candidate next = trial.candidate;
  for (auto [recipe, usage] : llvm::zip(next.recipes, trial.usage))
    if (usage.jobs[size_t(ruleOf(rule).job())])
      recipe.set(rule);
  return next;
}

double secondsOf(const BatchWork &batch, const FittedKeys &fitted, const Costs &costs) {
  Workload work;
  work.add(batch, 1);
  return totalSeconds(costs, work, fitted.keys, fitted.roles);
}

} // namespace

double Workshop::scoreOf(double seconds, uint64_t keyBytes, size_t depth,
                         bool hasGgswInputs) const {
  if (objective == Objective::KeySize)
    return double(keyBytes);
  double share = std::min(sharePerMegabyte * double(keyBytes >> 20), mostKeyShare) +
                 sharePerDoubledDepth * std::log2(depth + 1) + (hasGgswInputs ? ggswInputShare : 0);
  return seconds * (1 + share) + secondsPerKeyByte * double(keyBytes);
}

RuleUsage Trial::totalUsage() const {
  RuleUsage total;
  for (const RuleUsage &each : usage)
    total.add(each);
  return total;
}

std::string Trial::description() const {
  return describe(candidate.zone, totalUsage().rules) +
         (figures.policy.narrowBoxes > 0 ? ", narrow lookups" : "");
}

std::vector<double> pricesOf(const Outcome &outcome, const Costs &costs) {
  std::vector<double> prices(outcome.placements.front().byClass.size());
  for (const Placement &placement : outcome.placements)
    for (auto [price, work] : llvm::zip(prices, placement.byClass))
      if (work.outputs + work.inputs + work.products + work.rotations[Lookups] > 0)
        price += secondsOf(work, *outcome.fitted, costs);
  // What batches and threads change is spread over all.
  if (double total = std::reduce(prices.begin(), prices.end()); total > 0)
    for (double &price : prices)
      price *= outcome.fitted->seconds / total;
  return prices;
}

PartSearch::PartSearch(Workshop &shop, const Sample &sample, llvm::BitVector classes, int secret)
    : classes(std::move(classes)), shop(shop), sample(sample), secret(secret), budget(unlimited),
      leastSteps(shop.program.classes.size(), unlimited) {
  llvm::SmallDenseSet<int> cells;
  for (unsigned id : this->classes.set_bits())
    if (!shop.program.classes[id].isPort)
      cells.insert(shop.program.classes[id].cell);
  hasSeveralCells = cells.size() > 1;
}

std::vector<size_t> PartSearch::stepLimits() const {
  std::vector<size_t> limits;
  if (leader && (leader->isFeasible() || shop.options.interface))
    for (size_t least : leastSteps)
      limits.push_back(spareSiteSteps + siteStepMultiple * least);
  return limits;
}

Trial::Figures PartSearch::judge(const Lowered &lowered) {
  Trial::Figures figures{.ruledOut = lowered.firstFailure()};
  figures.wasLowered = figures.ruledOut.empty();
  if (!figures.ruledOut.empty() && !hasSeveralCells)
    return figures;
  PolicySearch policies(shop.options, shop.parameters,
                        {.circuits = lowered.zones.front(),
                         .turns = sample.turns,
                         .isAlone = classes.all(),
                         .caution = shop.caution,
                         .budget = budget - std::min(steps, budget)});
  std::optional<double> rival;
  if (!figures.ruledOut.empty())
    rival = 0;
  else if (leader && leader->isFeasible())
    rival = leader->figures.score;
  Outcome outcome = policies.bestPolicy(rival);
  steps += policies.steps;
  if (figures.ruledOut.empty()) {
    figures.ruledOut = outcome.ruledOut;
    figures.log2Failure = outcome.log2Failure;
  }
  figures.rotations = outcome.rotations;
  if (!outcome.fitted)
    return figures;

  figures.seconds = outcome.fitted->seconds;
  figures.keyBytes = evalKeyFileBytes(outcome.fitted->keys);
  figures.score =
      shop.scoreOf(figures.seconds, figures.keyBytes, outcome.depth, outcome.demand.unpacksBits);
  figures.rotations += std::llround(outcome.demand.handovers);
  figures.keyBytes += shop.parameters.handover.bytes;
  figures.seconds += shop.handoverSeconds(outcome.demand);
  figures.score += shop.handoverSeconds(outcome.demand);
  figures.policy = outcome.policy;
  figures.prices = pricesOf(outcome, shop.options.costs);
  for (auto [price, failure] : llvm::zip(figures.prices, lowered.failures))
    if (!failure.empty())
      price = Trial::infinity;
  if (outcome.fitted->roles.sets[Lookups].exists())
    figures.lookupSeconds =
        secondsOf({.rotations = {1}, .keySwitches = {1}}, *outcome.fitted, shop.options.costs);
  return figures;
}

const Trial &PartSearch::attempt(const Candidate &candidate) {
  const Trial *&place = known[candidate];
  if (place)
    return *place;
  size_t before = steps;
  std::unique_ptr<Lowered> lowered =
      shop.lowering.run(mappingOf(candidate, classes), sample, stepLimits());
  steps += lowered->steps + 200 * candidate.recipes.size();
  for (auto [least, most, failure] : llvm::zip(leastSteps, lowered->mostSteps, lowered->failures))
    if (failure.empty())
      least = std::min(least, most);

  // Many choices make no difference to a given program.
  const ZoneCircuits &circuits = lowered->zones.front();
  const Zone &zone = candidate.zone;
  llvm::hash_code hash = llvm::hash_combine(
      zone.selectorBits, zone.multiValue, zone.fullDomain, zone.sharedPicks, zone.generation,
      circuits.inputPhases, llvm::ArrayRef(circuits.inputForms), lowered->firstFailure());
  for (const Placer &placer : circuits.placers)
    hash = llvm::hash_combine(hash, placer.fingerprint());
  auto [figures, isNew] = byCircuit.try_emplace(hash);
  if (isNew)
    figures->second = judge(*lowered);

  const Trial &trial = trials.emplace_back(candidate, std::move(lowered->usage), figures->second);
  if (leader ? trial.isFeasible() && !leader->isFeasible()
             : trial.isFeasible() || shop.options.interface)
    budget = steps + std::max(leastBudget, budgetInTrials * (steps - before));
  if (!leader || trial.beats(*leader))
    leader = &trial;
  return *(place = &trial);
}

Candidate PartSearch::blend(llvm::ArrayRef<const Trial *> from) const {
  const Program &program = shop.program;
  std::vector<std::vector<double>> cellPrices(from.size(), std::vector<double>(program.cellCount));
  for (auto [trial, prices] : llvm::zip(from, cellPrices))
    for (unsigned id : classes.set_bits())
      prices[program.classes[id].cell] += trial->figures.prices[id];
  auto cheapestFor = [&](llvm::ArrayRef<int> cells) {
    auto priceOf = [&](size_t i) {
      double total = 0;
      for (int cell : cells)
        total += cellPrices[i][cell];
      // The first is kept unless another is clearly better.
      return total * (i == 0 ? 0.98 : 1);
    };
    return from[std::ranges::min(llvm::to_vector(llvm::seq(from.size())), {}, priceOf)];
  };

  Candidate blended = from.front()->candidate;
  for (unsigned id : classes.set_bits()) {
    const OperationClass &own = program.classes[id];
    blended.recipes[id] = cheapestFor(own.cell)->candidate.recipes[id];
    if (!own.isPort)
      continue;
    // A parameter's form is paid for by its users.
    llvm::SmallSetVector<int, 4> cells;
    cells.insert(own.cell);
    for (int user : own.users)
      cells.insert(program.classes[user].cell);
    blended.recipes[id].set(cheapestFor(cells.getArrayRef())->candidate.recipes[id][Job::Input]);
  }
  return blended;
}

Candidate PartSearch::candidateOf(const Probe &probe) const {
  Candidate candidate{probe.zone, std::vector(classes.size(), probe.recipe)};
  // A parameter that no sum reads is probed as it would be beside digits.
  for (auto [recipe, own] : llvm::zip(candidate.recipes, shop.program.classes))
    if (probe.form == ValueForm::Wide && own.isPort && !own.isSummed)
      recipe.set(shop.menu.recipeFor(ValueForm::Digits)[Job::Input]);
  return candidate;
}

bool PartSearch::isPromising(const Trial &probe, ValueForm form) const {
  auto rivals = priced.find(probe.candidate.zone);
  if (probe.figures.prices.empty() || rivals == priced.end())
    return false;
  auto byCell = [&](const Trial &trial) {
    std::vector<double> prices(shop.program.cellCount);
    for (unsigned id : classes.set_bits())
      prices[shop.program.classes[id].cell] += trial.figures.prices[id];
    return prices;
  };
  // Digits are the usual form, so another must gain where they need only come near.
  double factor = form == ValueForm::Digits ? 0.5 : 1.02;
  std::vector<double> own = byCell(probe), least(own.size(), Trial::infinity);
  for (const Trial *rival : rivals->second)
    for (auto [so, price] : llvm::zip(least, byCell(*rival)))
      so = rival == &probe ? so : std::min(so, price);
  return llvm::any_of(llvm::zip(own, least), [&](auto pair) {
    auto [mine, theirs] = pair;
    return factor * mine < theirs && theirs > 0.02 * leader->figures.seconds;
  });
}

/// Cones hide from their users how a value was made, which other rules may exploit. So this tries
/// both with and without them, and gives the better.
const Trial &PartSearch::price(const Probe &probe) {
  auto priceOne = [&](const Candidate &candidate) -> const Trial & {
    const Trial &trial = attempt(candidate);
    if (!trial.figures.prices.empty())
      priced[probe.zone].push_back(&trial);
    if (probe.form == ValueForm::Decisions &&
        llvm::none_of(decisionProbes, [&](const Trial *other) {
          return other->figures.score == trial.figures.score;
        }))
      decisionProbes.push_back(&trial);
    return trial;
  };
  Candidate candidate = candidateOf(probe);
  const Trial &trial = priceOne(candidate);
  const RuleSet used = trial.totalUsage().rules;
  bool hasCones =
      used[idOf(coneTable)] || (probe.form == ValueForm::Decisions && used[idOf(coneDiagram)]);
  if (!hasCones || !llvm::is_contained(shop.menu.choicesFor(Job::Cone), idOf(operationAlone)))
    return trial;
  for (Recipe &recipe : candidate.recipes)
    recipe.set(operationAlone);
  const Trial &alone = priceOne(candidate);
  return alone.beats(trial) ? alone : trial;
}

void PartSearch::probe() {
  std::array<int, size_t(ValueForm::Wide) + 1> misses{};
  ValueForm leadingForm = ValueForm::Digits;
  std::vector<Probe> probes = shop.menu.probes(secret);
  auto isMain = [&](const Probe &probe) {
    int bits = probe.zone.selectorBits;
    return probe.zone.digitBits == bits && bits <= 4 &&
           (probe.form == leadingForm || (probe.form == ValueForm::Decisions && bits == 1));
  };
  // Probes may use half of the budget. The main ones always run.
  for (size_t next = 0; next < probes.size();) {
    const Zone zone = probes[next].zone;
    bool isLate = 2 * steps > budget && leader && leader->isFeasible();
    llvm::SmallVector<std::pair<ValueForm, const Trial *>> dear;
    for (; next < probes.size() && probes[next].zone == zone; ++next) {
      ValueForm form = probes[next].form;
      if ((isLate || misses[size_t(form)] >= mostMisses) && !isMain(probes[next]))
        continue;
      size_t before = steps;
      const Trial &trial = price(probes[next]);
      leadingForm = &trial == leader ? form : leadingForm;
      if (steps - before > leastBudget / probes.size())
        dear.emplace_back(form, &trial);
    }
    // A form that takes long to price, and is far from serving any class, is given up.
    for (auto [form, trial] : dear)
      if (int &count = misses[size_t(form)]; leader->isFeasible())
        count = isPromising(*trial, form) ? -mostMisses : count + 1;
    // One that is far behind on the whole waits, since the budget may not reach all.
    for (auto [form, trial] : dear)
      if (form != leadingForm && trial->isFeasible() &&
          trial->figures.score > farBehind * leader->figures.score)
        std::stable_partition(probes.begin() + ptrdiff_t(next), probes.end(),
                              [&, form = form](const Probe &probe) { return probe.form != form; });
  }
  std::vector<std::pair<double, Candidate>> blends;
  for (const auto &[zone, probes] : priced) {
    double least = 0;
    for (unsigned id : classes.set_bits())
      least += std::ranges::min(llvm::map_to_vector(
          probes, [&](const Trial *probe) { return probe->figures.prices[id]; }));
    blends.emplace_back(least, blend(probes));
  }
  llvm::stable_sort(blends, llvm::less_first());
  for (const auto &[least, candidate] : blends)
    if (hasSteps() && (!leader->isFeasible() || least < mostTuningGain * leader->figures.seconds))
      attempt(candidate);
}

std::vector<const Trial *> PartSearch::ranking() const {
  std::vector<const Trial *> all = {llvm::pointer_iterator(trials.begin()),
                                    llvm::pointer_iterator(trials.end())};
  llvm::stable_sort(all, [](const Trial *a, const Trial *b) { return a->beats(*b); });
  return all;
}

/// Gives each other rule to all the classes that have its job, and then to those that gain by it.
bool PartSearch::tryRules(const Trial *&current) {
  const Trial *start = current;
  for (size_t id = 0; id < ruleCount && hasSteps(); ++id) {
    if (!llvm::is_contained(shop.menu.choicesFor(ruleOf(id).job()), id))
      continue;
    const Trial *base = current, &all = attempt(withRule(*current, id));
    if (all.beats(*current))
      current = &all;
    if (!hasSeveralCells || base->figures.prices.empty() || all.figures.prices.empty())
      continue;
    if (const Trial &some = attempt(blend({base, &all})); some.beats(*current))
      current = &some;
  }
  return current != start;
}

const Trial &PartSearch::descend(const Trial &start) {
  const Trial *current = &start;
  for (bool moved = true; moved && hasSteps();) {
    moved = tryRules(current);
    for (const Zone &zone : shop.menu.neighbours(current->candidate.zone, current->totalUsage()))
      if (hasSteps())
        if (const Trial &next = attempt({zone, current->candidate.recipes}); next.beats(*current)) {
          current = &next;
          moved = true;
        }
  }
  return *current;
}

/// The best starts tend to lie together. So each other zone gets the leader's rules, and each digit
/// width a start of its own. A descent that has been made costs nothing more.
void PartSearch::tryOtherWidths() {
  auto isNear = [&](const Trial *trial, double factor) {
    return trial->isFeasible() && trial->figures.score < factor * leader->figures.score;
  };
  const Trial *seed = leader;
  for (const auto &[zone, probes] : priced)
    if (hasSteps() && llvm::any_of(probes, [&](auto *probe) { return isNear(probe, farBehind); }))
      attempt({zone, seed->candidate.recipes});
  llvm::SmallDenseSet<int> widths;
  for (const Trial *start : ranking())
    if (hasSteps() && isNear(start, mostTuningGain) &&
        widths.insert(start->candidate.zone.digitBits).second)
      descend(*start);
}

/// In a small circuit, a rule may happen to fit one zone exactly, and lose in all its neighbours.
void PartSearch::tryEachRuleInEachZone(size_t lastStep) {
  const Trial *before = leader;
  for (const auto &[zone, probes] : priced)
    for (const Trial *probe : probes)
      for (size_t id = 0; id < ruleCount && steps < std::min(lastStep, budget); ++id)
        if (probe->figures.score < outOfReach * leader->figures.score &&
            llvm::is_contained(shop.menu.choicesFor(ruleOf(id).job()), id))
          attempt(withRule(*probe, id));
  if (leader != before)
    descend(*leader);
}

/// The classes of one cell may want different rules.
void PartSearch::tryDearestClasses() {
  llvm::SmallVector<unsigned> dearest(classes.set_bits());
  llvm::stable_sort(dearest, [prices = leader->figures.prices](unsigned a, unsigned b) {
    return prices[a] > prices[b];
  });
  for (unsigned id : llvm::ArrayRef(dearest).take_front(dearestClasses))
    for (size_t job = 0; job < jobCount; ++job)
      for (RuleId rule : shop.menu.choicesFor(Job(job)))
        if (hasSteps() && leader->usage[id].jobs[job]) {
          Candidate next = leader->candidate;
          next.recipes[id].set(rule);
          attempt(next);
        }
}

void PartSearch::tune(size_t starts) {
  // A forced technique may apply nowhere, or an interface allow no plan, and the search must end.
  if (!leader->isFeasible() && shop.options.interface)
    budget = steps + leastBudget;
  else if (!leader->isFeasible())
    budget = shop.options.use.empty() ? unlimited : steps + std::max(leastBudget, steps);
  std::vector<double> begun;
  for (const Trial *start : ranking()) {
    // In a small circuit, one rotation less is a large gain, and trials are quick.
    bool isQuick = steps < quickSteps * starts;
    if (leader->isFeasible() &&
        (!start->isFeasible() || (begun.size() >= starts && !isQuick) ||
         start->figures.score > (isQuick ? 2 : 1) * mostTuningGain * leader->figures.score))
      break;
    if (start->isFeasible() && llvm::is_contained(begun, start->figures.score))
      continue;
    begun.push_back(start->figures.score);
    descend(*start);
  }
  if (leader->isFeasible() && starts > 1) {
    // A slow program repays a longer search, unless a sample's errors would hide the gain.
    if (sample.isWhole)
      budget += size_t(leastBudget * std::min(leader->figures.seconds / slowSeconds, 1.0));
    tryOtherWidths();
    if (leader->figures.rotations <= fewRotations)
      tryEachRuleInEachZone(steps + quickSteps * starts);
  }
  if (leader->isFeasible())
    tryDearestClasses();
}

} // namespace lutc
