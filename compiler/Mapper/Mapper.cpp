#include "compiler/Mapper/Mapper.h"

#include "compiler/Mapper/Prices.h"
#include "runtime/model/Generations.h"
#include "runtime/model/KeySize.h"

#include <set>

namespace lutc {
namespace {

constexpr size_t tunedStarts = 4;
constexpr size_t plansTriedAtMost = 8;
/// A sample's time is taken to be right within the first factor, and surely within the second.
constexpr double sampleError = 1.2, correctedWithin = 2;
/// So far behind, a plan of decisions may yet win; so many of those get a second look.
constexpr double decisionsWithin = 10, overratedWithin = 1.5;
constexpr size_t mostDecisionStarts = 4, largerSampleScale = 16;
/// Later programs pay for crossing between the zones of lasting values, so these must gain this
/// much.
constexpr double leastLastingGain = 1.15;

/// Whether the whole program is lowered several times. A sample shows depth poorly, and on a GPU
/// depth is most of the time.
bool canCorrect(const Workshop &shop) {
  return shop.program.size <= (shop.options.device() == Device::Cuda ? 1'500'000 : 150'000);
}

double secondsOf(const PartSearch *part) { return part->best().figures.seconds; }

/// With the price of each zone after the first.
double secondsOf(llvm::ArrayRef<PartSearch *> parts) {
  double total = 0;
  for (const PartSearch *part : parts)
    total += secondsOf(part);
  return total + double(parts.size() - 1) * openingSeconds(total);
}

bool areFeasible(llvm::ArrayRef<PartSearch *> parts) {
  return !parts.empty() &&
         llvm::all_of(parts, [](const PartSearch *part) { return part->best().isFeasible(); });
}

/// For each cell, the existing rings of the parameters that it depends on.
std::vector<std::set<int>> sourceRings(const Program &program) {
  std::vector<std::set<int>> rings(program.cellCount);
  for (bool grew = true; std::exchange(grew, false);)
    for (const OperationClass &own : program.classes)
      for (int user : own.users)
        for (int ring : own.secret ? std::set{*own.secret} : std::set(rings[own.cell]))
          grew |= rings[program.classes[user].cell].insert(ring).second;
  return rings;
}

} // namespace

Mapper::Mapper(Workshop &shop)
    : shop(shop), sample(Sample::of(shop.program)), everything(Sample::wholeOf(shop.program)) {}

PartSearch &Mapper::addSearch(llvm::BitVector classes, int secret) {
  return searches.emplace_back(shop, sample, std::move(classes), secret);
}

std::vector<llvm::BitVector> Mapper::findParts(const PartSearch &search) const {
  if (!search.best().isFeasible() || shop.objective != Objective::Time || shop.options.interface)
    return {};
  CoverProblem problem = coverOfZones(shop.program, search);
  // The probes' prices are rough, so this opens zones more readily than the final choice does.
  problem.opening = openingSeconds(search.best().figures.seconds) / 4;
  std::vector<int> forms = findCover(problem);
  std::map<int, llvm::BitVector> parts;
  for (unsigned id : search.classes.set_bits())
    parts.try_emplace(forms[shop.program.classes[id].cell], search.classes.size())
        .first->second.set(id);
  auto list = llvm::make_second_range(parts);
  return {list.begin(), list.end()};
}

/// The tuned parts that the cover finds in what was probed, if it finds several. A part's own
/// probes have keys that suit it better, and so may split it again.
Mapper::Parts Mapper::split(const PartSearch &probed, int timesMore) {
  std::vector<llvm::BitVector> found = findParts(probed);
  Parts parts;
  if (found.size() < 2)
    return parts;
  for (llvm::BitVector &classes : found) {
    PartSearch &part = addSearch(std::move(classes));
    part.probe();
    Parts smaller = timesMore > 0 ? split(part, timesMore - 1) : Parts();
    part.tune(tunedStarts / 2);
    if (!areFeasible(smaller) || secondsOf(smaller) >= secondsOf(&part))
      smaller = {&part};
    llvm::append_range(parts, smaller);
  }
  return parts;
}

/// Moves a part into another's zone while that loses less than a zone costs.
void Mapper::mergeParts(Parts &parts) {
  llvm::stable_sort(parts, [](auto *a, auto *b) { return secondsOf(a) > secondsOf(b); });
  double total = 0;
  for (const PartSearch *part : parts)
    total += secondsOf(part);
  for (size_t guest = parts.size(); guest-- > 1;) {
    PartSearch *merged = nullptr;
    size_t into = 0;
    double leastLoss = openingSeconds(total);
    for (size_t host = 0; host < parts.size(); ++host) {
      if (host == guest)
        continue;
      llvm::BitVector both = parts[host]->classes;
      PartSearch &search = addSearch(both |= parts[guest]->classes);
      for (auto [stays, moves] :
           {std::pair{parts[host], parts[guest]}, {parts[guest], parts[host]}}) {
        Candidate candidate = stays->best().candidate;
        auto adopt = [&, moves = moves](const Candidate &other) {
          for (unsigned id : moves->classes.set_bits())
            candidate.recipes[id] = other.recipes[id];
          search.attempt(candidate);
        };
        adopt(moves->best().candidate);
        for (const auto &[zone, probes] : moves->priced)
          if (zone.selectorBits == candidate.zone.selectorBits &&
              zone.digitBits == candidate.zone.digitBits)
            adopt(moves->blend(probes));
      }
      double loss = secondsOf(&search) - secondsOf(parts[host]) - secondsOf(parts[guest]);
      if (search.best().isFeasible() && loss < leastLoss)
        std::tie(merged, into, leastLoss) = std::tuple(&search, host, loss);
    }
    if (!merged)
      continue;
    merged->tune(1);
    parts[into] = merged;
    parts.erase(parts.begin() + guest);
  }
}

void Mapper::consider(const Parts &parts, llvm::ArrayRef<const Trial *> trials) {
  Mapping mapping{.choices = std::vector<Choice>(shop.program.classes.size())};
  std::vector<NoisePolicy> policies;
  for (auto [zone, part, trial] : llvm::enumerate(parts, trials)) {
    mapping.zones.push_back(trial->candidate.zone);
    policies.push_back(trial->figures.policy);
    for (unsigned id : part->classes.set_bits())
      mapping.choices[id] = {int(zone), trial->candidate.recipes[id]};
  }
  Realization next = realize(shop, mapping, policies);
  realized.push_back({next.description(), next.ruledOut});
  if (!next.ruledOut.empty())
    return;
  realized.back() = {next.description(), "", next.seconds, next.rotations, next.keyBytes};
  if (!shop.options.interface &&
      llvm::count_if(next.fits, [](const ZoneFit &fit) { return fit.interfaceNoise; }) > 1)
    next.score *= leastLastingGain;
  if (!best || next.score < best->score * (1 - 1e-9)) {
    best = std::move(next);
    bestParts = parts;
  }
}

/// The dearest comes first, unless another must be under the first secret.
void Mapper::considerParts(Parts parts) {
  if (!areFeasible(parts))
    return;
  llvm::stable_sort(parts, [](auto *a, auto *b) { return secondsOf(a) > secondsOf(b); });
  std::ranges::stable_partition(parts, [&](const PartSearch *part) {
    return llvm::any_of(part->classes.set_bits(),
                        [&](unsigned id) { return shop.program.classes[id].secret == 0; });
  });
  consider(parts, llvm::map_to_vector(parts, [](auto *part) { return &part->best(); }));
}

void Mapper::searchFromWhole() {
  PartSearch &whole = addSearch(llvm::BitVector(shop.program.classes.size(), true));
  // With many classes and no sample's errors, a longer search still gains.
  whole.leastBudget *= sample.isWhole ? 3 : 1;
  whole.probe();
  Parts parts = split(whole, 1);
  whole.tune(tunedStarts);
  PartSearch &single = corrected(whole);

  if (areFeasible(parts)) {
    mergeParts(parts);
    if (secondsOf(parts) < (canCorrect(shop) ? sampleError : 1) * secondsOf(&whole)) {
      for (PartSearch *&part : parts)
        part = parts.size() > 1 ? &corrected(*part) : part;
      if (canCorrect(shop) || secondsOf(parts) < secondsOf(&single))
        considerParts(parts);
    }
  }
  if (best && !canCorrect(shop))
    return;

  // A sample's best may have no keys on the whole program.
  std::vector<double> tried;
  for (const Trial *trial : single.ranking()) {
    if (!trial->isFeasible() || tried.size() == plansTriedAtMost || (best && !tried.empty()))
      break;
    if (llvm::is_contained(tried, trial->figures.score))
      continue;
    tried.push_back(trial->figures.score);
    consider({&single}, trial);
  }
  // What a larger sample rates far better than a small one may be better still.
  if (&single != &whole)
    for (const Trial *trial : single.decisionProbes)
      if (!llvm::is_contained(tried, trial->figures.score))
        consider({&single}, trial);
}

/// A larger sample, or the whole program, has the last word on the best of each zone. A small one
/// overrates decisions most, since it must bootstrap every value that comes from outside it.
PartSearch &Mapper::corrected(PartSearch &sampled) {
  if (sample.isWhole || !sampled.best().isFeasible())
    return sampled;
  auto isWithin = [&](const Trial *trial, double factor) {
    return trial->isFeasible() && trial->figures.score < factor * sampled.best().figures.score;
  };
  std::vector<const Trial *> starts;
  std::set<std::pair<int, int>> widths;
  for (const Trial *trial : sampled.ranking())
    if (const Zone &zone = trial->candidate.zone;
        isWithin(trial, correctedWithin) &&
        widths.emplace(zone.selectorBits, zone.digitBits).second)
      starts.push_back(trial);
  std::vector<const Trial *> deciding = sampled.decisionProbes;
  std::erase_if(deciding, [&](const Trial *trial) { return !isWithin(trial, decisionsWithin); });
  llvm::stable_sort(deciding, [](const Trial *a, const Trial *b) { return a->beats(*b); });
  deciding.resize(std::min(deciding.size(), mostDecisionStarts));
  if (deciding.empty() && !(canCorrect(shop) && sampled.classes.all()))
    return sampled;
  starts.insert(starts.begin() + 1, deciding.begin(), deciding.end());

  if (!canCorrect(shop) && !larger)
    larger = Sample::of(shop.program, largerSampleScale);
  PartSearch &exact = searches.emplace_back(shop, larger ? *larger : everything, sampled.classes);
  exact.leastBudget /= 2;
  exact.budgetInTrials = shop.options.device() == Device::Cuda ? 12 : 3;
  std::map<Zone, const Trial *> overrated;
  for (auto [i, trial] : llvm::enumerate(starts))
    if (exact.hasSteps() || i <= deciding.size())
      if (const Trial &again = exact.attempt(trial->candidate);
          llvm::is_contained(deciding, trial) &&
          again.figures.score < trial->figures.score / sampleError)
        overrated.emplace(trial->candidate.zone, &again);
  if (!exact.best().isFeasible())
    return sampled;
  for (const Trial *trial : llvm::make_second_range(overrated))
    if (larger && trial->figures.score < overratedWithin * exact.best().figures.score)
      exact.decisionProbes.push_back(trial);
  // The sample has then said little about the rules that suit the leader.
  if (!larger && exact.best().figures.score < sampled.best().figures.score / sampleError)
    exact.renewBudget();
  exact.tune(1);
  return exact;
}

/// Each ring hosts all that is free to move, and then only what mixes rings, since tight keys may
/// serve no more. The former's prices lead to a cover. A result
/// leaves its former ring only if there is no plan otherwise.
void Mapper::searchExistingRings(llvm::ArrayRef<int> rings) {
  const std::vector<OperationClass> &classes = shop.program.classes;
  std::map<std::pair<int, std::vector<unsigned>>, PartSearch *> known;
  auto searchOf = [&](int ring, const llvm::BitVector &part) {
    PartSearch *&search = known[{ring, {part.set_bits_begin(), part.set_bits_end()}}];
    // The search of the whole program, if there was one, came first.
    if (!search && ring == 0 && part.all() && !searches.empty() && searches.front().classes.all())
      search = &searches.front();
    if (!search) {
      search = &addSearch(part, ring);
      search->probe();
      search->tune(tunedStarts / 2);
    }
    return search;
  };

  const KeyParameters &keys = shop.options.interface.value().keys; // NOLINT(*-optional-access)
  auto isHeld = [&](int ring) { return ring != newRing && ring < countsBefore(keys, 1).secrets; };
  std::vector<std::set<int>> sources = sourceRings(shop.program);
  std::set<Parts> tried;
  for (bool keepsResults : {true, false}) {
    auto pinOf = [&](const OperationClass &own) {
      return own.secret || !keepsResults ? own.secret : own.formerSecret;
    };
    auto membersOf = [&](int ring, llvm::function_ref<int(int cell)> ringOf) {
      llvm::BitVector part(classes.size());
      for (auto [id, own] : llvm::enumerate(classes)) {
        int wanted = ringOf(own.cell);
        part[id] = pinOf(own).value_or(own.isPort && !isHeld(wanted) ? 0 : wanted) == ring;
      }
      return part;
    };
    auto attempt = [&](llvm::function_ref<int(int cell)> ringOf) {
      Parts parts;
      for (int ring : rings)
        if (llvm::BitVector part = membersOf(ring, ringOf); part.any())
          parts.push_back(searchOf(ring, part));
      if (tried.insert(parts).second)
        considerParts(parts);
    };

    Parts hosts;
    for (int ring : rings) {
      attempt([&](int) { return ring; });
      attempt([&](int cell) { return sources[cell].size() == 1 ? *sources[cell].begin() : ring; });
      hosts.push_back(searchOf(ring, membersOf(ring, [&](int) { return ring; })));
    }
    std::vector<int> forms =
        findCover(coverOfRings(shop.program, hosts, shop.options.extends ? nullptr : &keys));
    attempt([&](int cell) { return rings[forms[cell]]; });
    if (best)
      return;
  }
}

std::optional<Realization> Mapper::run() {
  const PlanOptions &options = shop.options;
  llvm::SmallVector<int> rings;
  size_t held = 0;
  if (options.interface)
    for (auto [i, secret] : llvm::enumerate(options.interface->keys.secrets)) {
      if (options.interface->keys.handoverSecret() == int(i))
        continue;
      bool isHeld = int(i) < countsBefore(options.interface->keys, 1).secrets;
      held += isHeld && isRingSecret(secret);
      if (isRingSecret(secret) && (isHeld || !options.extends))
        rings.push_back(int(i));
    }
  if (options.extends)
    rings.push_back(newRing);
  if (held <= 1)
    searchFromWhole();
  if (rings.size() > 1)
    searchExistingRings(rings);
  return std::move(best);
}

std::vector<Alternative> Mapper::alternatives() const {
  std::vector<Alternative> all = realized;
  // Times on the whole program come before those of its sample.
  for (const PartSearch &search : llvm::reverse(searches))
    if (search.classes.all())
      for (const Trial *trial : search.ranking()) {
        const Trial::Figures &figures = trial->figures;
        all.push_back({trial->description(), figures.ruledOut});
        if (trial->isFeasible())
          all.back() = {all.back().description, "", figures.seconds, figures.rotations,
                        figures.keyBytes};
      }
  // Candidates that give one circuit, or that a reader cannot tell apart, are listed once.
  std::vector<Alternative> list;
  std::set<std::string> descriptions;
  std::set<std::tuple<double, size_t, uint64_t>> figures;
  for (const Alternative &other : all)
    if (descriptions.insert(other.description).second &&
        (!other.ruledOut.empty() ||
         figures.emplace(other.seconds, other.rotations, other.keyBytes).second))
      list.push_back(other);
  std::ranges::stable_sort(list, {}, [](const Alternative &other) {
    return std::pair(!other.ruledOut.empty(), other.seconds);
  });
  return list;
}

std::optional<RunnerUp> Mapper::runnerUpOf(int classId, const RuleSet &chosen) const {
  for (const PartSearch *part : bestParts) {
    if (!part->classes[classId])
      continue;
    for (const Trial *trial : part->ranking())
      if (const RuleSet &rules = trial->usage[classId].rules;
          trial->isFeasible() && rules != chosen &&
          trial->figures.score != part->best().figures.score)
        return RunnerUp{rules, std::max(trial->figures.seconds - secondsOf(part), 0.0)};
  }
  return std::nullopt;
}

const Trial &Mapper::nearest() const {
  const Trial *found = &searches.front().best();
  // Of a program in several parts, one that has no plan says most.
  for (const PartSearch &search : searches)
    if (!search.best().isFeasible() && (found->isFeasible() || search.best().beats(*found)))
      found = &search.best();
  return *found;
}

std::string Mapper::commonestReason() const {
  std::map<std::string, size_t> counts;
  for (const PartSearch &search : searches)
    if (!search.best().isFeasible())
      for (const Trial *trial : search.ranking())
        // Those that could at least be lowered count far more.
        counts[trial->figures.ruledOut] += trial->figures.wasLowered ? 1 << 20 : 1;
  return counts.empty() ? realized.front().ruledOut
                        : llvm::max_element(counts, llvm::less_second())->first;
}

bool Mapper::lackedKeys() const {
  auto lacks = [](const std::string &reason) { return reason == noKeys; };
  return llvm::any_of(realized, [&](const Alternative &other) { return lacks(other.ruledOut); }) ||
         llvm::any_of(searches.front().ranking(),
                      [&](const Trial *trial) { return lacks(trial->figures.ruledOut); });
}

} // namespace lutc
