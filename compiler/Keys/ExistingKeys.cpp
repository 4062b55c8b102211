#include "compiler/Keys/ExistingKeys.h"

#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Keys/ExtraKeys.h"
#include "compiler/Keys/Quantities.h"
#include "dialect/Lut/SourceRange.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/IR/Operation.h>

#include <bit>

namespace lutc {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Covers rounding, where a bound is met exactly.
constexpr double slack = 1 + 1e-9;

static std::string placeOf(mlir::Operation *op) {
  lut::SourceRange range = op ? lut::sourceRangeOf(op->getLoc()) : lut::SourceRange();
  return range.file.empty() ? "" : " at " + range.str();
}

ExistingKeys::ExistingKeys(const PlanOptions &options, const Zone &zone, double caution)
    : options(options), keys(options.interface.value().keys), // NOLINT(*-optional-access)
      ring(keys.secrets[zone.secret]),
      roles(rolesOf(keys, zone.secret, zone.selectorSize(), zone.generation)),
      settled(lastingUnder(options, zone.secret)), caution(caution) {}

Variance ExistingKeys::noiseOf(int rotation) const {
  const RotationParameters &key = keys.rotations[rotation];
  return rotationNoise(keys.secrets[key.from], ring, key).total();
}

ProductNoise ExistingKeys::noiseOfCmux(bool isBootstrapped) const {
  const GgswParameters &key = keys.ggsws[roles.bits];
  RotationNoise each;
  if (isBootstrapped) {
    const RotationParameters &rotation = keys.rotations[roles.sets[CircuitBootstraps].rotation];
    each = rotationNoise(keys.secrets[rotation.from], ring, rotation);
  }
  int levels = key.gadget.levels;
  CmuxNoise cmux =
      cmuxNoise(ring, key, ggswNoise(ring, key),
                {levels * each.total(), each.total() + (levels - 1) * each.correlated});
  return {cmux.total(), cmux.tail};
}

std::optional<double> ExistingKeys::cmuxShare() const {
  if (!roles.sets[Lookups].exists() || roles.bits == noKey)
    return std::nullopt;
  return noiseOfCmux(keys.ggsws[roles.bits].kind != GgswKind::Given).variance.value /
         noiseOfRole(Lookups).value;
}

std::vector<int> ExistingKeys::keysFor(SharedPicks method) const {
  std::vector<int> found;
  for (auto [i, key] : llvm::enumerate(keys.rotations))
    if (key.from == keys.rotations[roles.sets[Lookups].rotation].from &&
        (key.monomial.levels > 0) == (method == SharedPicks::Ggsw) &&
        (method != SharedPicks::Unfolded || key.kind == RotationKind::Unfolded))
      found.push_back(int(i));
  return found;
}

std::string ExistingKeys::missingKey(const Demand &demand, const Workload &work) const {
  auto lacks = [](const std::string &what) { return "the interface has no key for " + what; };
  if (demand.rotations() > 0 && !roles.sets[Lookups].exists())
    return lacks("lookups, such as the one" + placeOf(demand.noisiest.second));
  if (demand.lookups() > 0 && ring.degree < 8 * demand.boxes)
    return lacks("lookups of so many values");
  if (demand.narrow.count > 0 && !roles.sets[NarrowLookups].exists())
    return lacks("narrow lookups");
  if (demand.packs && (roles.packing == noKey || ring.distribution != Distribution::Binary ||
                       (keys.packings[roles.packing].boxes != 0 &&
                        keys.packings[roles.packing].boxes != demand.boxes)))
    return lacks("packing tables");
  if (demand.cmuxNoise > 0 && roles.bits == noKey)
    return lacks("CMUXes");
  if (demand.inputGadget.levels > 0 && keys.ggsws[roles.bits].gadget != demand.inputGadget)
    return lacks("its GGSW inputs");
  if (ring.degree < demand.leastDegree)
    return lacks("tallies of so many values");
  if ((demand.circuitBootstraps() > 0 || demand.unpacksBits) &&
      keys.ggsws[roles.bits].kind == GgswKind::Given)
    return lacks("circuit bootstraps");
  if (demand.productPairs > 0 && roles.products == noKey)
    return lacks("tensor products");
  if ((!work.lifts.empty() && keysFor(SharedPicks::None).empty()) ||
      (demand.sharedPicks != SharedPicks::None && keysFor(demand.sharedPicks).empty()))
    return lacks("its lifts or shared picks");
  return "";
}

std::pair<Variance, Variance> ExistingKeys::unitsFor(const Demand &demand) const {
  Variance unit{std::numeric_limits<double>::min()};
  if (demand.lookups() > 0)
    unit = noiseOfRole(Lookups);
  if (demand.narrow.count > 0)
    unit = std::max(unit, noiseOfRole(NarrowLookups));
  if (demand.packs)
    unit = std::max(unit, 1 / packingNoiseBound *
                              packingNoise(ring, keys.packings[roles.packing], demand.boxes));
  if (demand.cmuxNoise == 0)
    return {unit, unit};
  ProductNoise cmux = noiseOfCmux(demand.circuitBootstraps() > 0);
  return {std::max(unit, 1 / demand.cmuxNoise * cmux.variance), 1 / demand.cmuxNoise * cmux.tail};
}

InterfaceNoise ExistingKeys::levelFor(const Demand &demand, const Encoding &lasting) const {
  if (!missingKey(demand, {}).empty())
    return {1};
  auto [unit, tailUnit] = unitsFor(demand);
  return {lasting.maxVariance.value / unit.value,
          lasting.maxTail.value > 0 ? lasting.maxTail.value / tailUnit.value : 0};
}

Variance ExistingKeys::unitOfExtras(const Demand &demand, const Workload &work) const {
  Variance unit;
  if (demand.inputPhases > 0)
    unit = 1 / demand.freshNoise * inputNoiseOf(demand, ring, keys.hasPublicKey);
  auto quietest = [&](SharedPicks method) {
    Variance least{infinity};
    for (int position : keysFor(method))
      least = std::min(least, noiseOf(position));
    return least;
  };
  if (!work.lifts.empty())
    unit = std::max(unit, std::exp2(2 * work.lifts.rbegin()->first) * quietest(SharedPicks::None));
  if (SharedPicks method = demand.sharedPicks; method != SharedPicks::None)
    unit = std::max(unit, 1 / pickNoiseBound(method) * quietest(method));
  if (demand.productPairs > 0) {
    TensorNoise noise =
        tensorNoise(ring, keys.ggsws[roles.products], demand.productPairs, demand.productBits);
    unit = std::max(unit, 1 / demand.productNoise * (noise.added() + 2 * noise.packing));
  }
  return unit;
}

void ExistingKeys::assignExtras(FittedKeys &fitted, const Demand &demand,
                                const Workload &work) const {
  // The unit is such that the quietest key will do.
  auto assign = [&](SharedPicks method, Variance allowed, const KeyLoad &load) {
    int chosen = 0;
    double least = infinity;
    for (int position : keysFor(method)) {
      const RotationParameters &key = keys.rotations[position];
      double seconds =
          rotationSeconds(options.costs, load, keys.secrets[key.from].dimension(), ring, key);
      if (noiseOf(position) <= slack * slack * allowed && seconds < least) {
        least = seconds;
        chosen = position;
      }
    }
    return chosen;
  };
  for (const auto &[quietness, load] : work.lifts) {
    fitted.roles.lifts.resize(quietness + 1, noKey);
    fitted.roles.lifts[quietness] =
        assign(SharedPicks::None, std::exp2(-2 * quietness) * fitted.unit, load);
  }
  if (SharedPicks method = demand.sharedPicks; method != SharedPicks::None)
    fitted.roles.sharedPicks =
        assign(method, pickNoiseBound(method) * fitted.unit, work.sharedPicks);
}

ExistingKeys::Verdict ExistingKeys::judge(const Demand &demand, FittedKeys fitted) const {
  struct Group {
    std::string name;
    double log2Failure;
    double count;
    double deviations;
  };
  std::vector<Group> groups;
  auto add = [&](const std::string &name, const Roundings &roundings, int boxes, int tapOffset,
                 std::optional<KeyRole> role, int stride = 1) {
    if (roundings.count == 0)
      return;
    Variance added{std::numeric_limits<double>::min()};
    if (role) {
      KeySet set = roles.sets[*role];
      const KeySwitchParameters &key = keys.keySwitches[set.keySwitch];
      const SecretParameters &small = keys.secrets[key.to];
      added = keySwitchNoise(ring, small, key.gadget, key.kind).total() +
              modulusSwitchNoise(small,
                                 switchedDegree(keys.rotations[set.rotation], ring.degree, stride));
    }
    double margin = std::max(0.25 / boxes - 0.5 * tapOffset / ring.degree, 0x1p-64);
    ProductNoise own{caution * roundings.noise * fitted.unit,
                     caution * roundings.tail * fitted.tailUnit};
    groups.push_back({name, log2Failure(margin, added, own) + std::log2(roundings.count),
                      roundings.count, margin / std::sqrt((added + own.variance).value)});
  };
  std::string selector = "the selector" + placeOf(demand.noisiest.second);
  add(selector, demand.standard, demand.boxes, demand.tapOffset, Lookups);
  add("the selector of a full-domain table", demand.fullDomain, 2 * demand.boxes, demand.tapOffset,
      Lookups);
  add("a narrow selector", demand.narrow, demand.narrowBoxes, demand.tapOffset, NarrowLookups);
  int stride =
      roles.bits == noKey ? 1 : int(std::bit_ceil(unsigned(keys.ggsws[roles.bits].gadget.levels)));
  std::string bootstrap = "the selector of a circuit bootstrap";
  add(bootstrap, demand.parities, 1, 0, CircuitBootstraps, stride);
  add(bootstrap, demand.splits, demand.splitBoxes, 0, CircuitBootstraps, stride);
  add("a digit of the result", demand.results, demand.boxes, 0, std::nullopt);
  if (groups.empty())
    return {std::move(fitted), "", -infinity};

  Group worst = std::ranges::max(groups, {}, &Group::log2Failure);
  double multiple = 0;
  for (const Group &group : groups)
    multiple += group.log2Failure < worst.log2Failure
                    ? std::exp2(group.log2Failure - worst.log2Failure)
                    : 1;
  double total = worst.log2Failure + std::log2(multiple) +
                 (demand.hasHiddenTails() ? log2ChernoffLoss : 0) - demand.log2Share;
  if (total <= options.log2Failure)
    return {std::move(fitted), "", total};
  return {
      std::nullopt,
      llvm::formatv("{0} is too noisy for these keys: its margin is {1:f1} standard deviations, "
                    "and {2} like it fail with probability {3}, but the budget is {4}",
                    worst.name, worst.deviations, std::llround(worst.count),
                    formatChance(std::min(total, 0.0)), formatChance(options.log2Failure)),
      total};
}

ExistingKeys::Verdict ExistingKeys::test(const Demand &demand, const Workload &work,
                                         std::optional<InterfaceNoise> level) const {
  if (std::string reason = missingKey(demand, work); !reason.empty())
    return {.reason = reason};
  FittedKeys fitted{keys, roles};
  std::tie(fitted.unit, fitted.tailUnit) = unitsFor(demand);
  fitted.unit = std::max(fitted.unit, unitOfExtras(demand, work));
  if (level && settled && level->variance * fitted.unit > slack * settled->maxVariance)
    return {.reason = "under these keys, its results are too noisy to be inputs"};

  assignExtras(fitted, demand, work);
  fitted.score = fitted.seconds = totalSeconds(options.costs, work, keys, fitted.roles);
  return judge(demand, std::move(fitted));
}

} // namespace lutc
