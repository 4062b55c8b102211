#include "compiler/Mapper/Realization.h"

#include "runtime/model/FileSize.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc {
namespace {

/// In the units of `Site::size`. A larger program keeps its sample's policy, if that has keys.
constexpr size_t largestSearchedAgain = 20'000;

Outcome placeZone(Workshop &shop, const ZoneCircuits &zone, size_t zoneCount,
                  const NoisePolicy *ofSample) {
  PolicySearch search(shop.options, shop.parameters,
                      {.circuits = zone,
                       .log2Share = -std::log2(zoneCount),
                       .isAlone = zoneCount == 1,
                       .caution = shop.caution});
  Outcome known;
  if (ofSample)
    known = search.evaluate(*ofSample);
  if (known.fitted && shop.program.size > largestSearchedAgain)
    return known;
  Outcome found = search.bestPolicy();
  return known.beats(found) ? std::move(known) : std::move(found);
}

/// Later programs can bring any lasting value to the first zone that has some, and take it back.
void reserveCrossings(Realization &realized) {
  std::optional<int> hub;
  auto reserve = [&](int from, int to) {
    Exports &exports = realized.fits[from].demand.exports[to];
    exports.add(lastingExportBound, 0);
    exports.boxes = std::min(realized.fits[from].demand.boxes, realized.fits[to].demand.boxes);
  };
  for (int zone = 0; zone < int(realized.fits.size()); ++zone) {
    if (!realized.fits[zone].interfaceNoise)
      continue;
    if (hub) {
      reserve(zone, *hub);
      reserve(*hub, zone);
    }
    hub = hub.value_or(zone);
  }
}

std::string complete(Workshop &shop, Realization &realized, llvm::ArrayRef<NoisePolicy> policies) {
  llvm::SmallDenseSet<int> rings;
  for (const Zone &zone : realized.mapping.zones)
    if (shop.options.interface &&
        (!shop.menu.allowsWidths(zone) || !rings.insert(zone.secret).second))
      return "a zone is not one of the interface's";
  for (auto [own, choice] : llvm::zip(shop.program.classes, realized.mapping.choices))
    if (int secret =
            shop.options.interface ? realized.mapping.zones[choice.zone].secret : choice.zone;
        own.secret.value_or(secret) != secret)
      return "a parameter or a result is not under the secret that it must have";
  realized.lowered = shop.lowering.run(realized.mapping, Sample::wholeOf(shop.program));
  if (std::string failure = realized.lowered->firstFailure(); !failure.empty())
    return failure;

  size_t zones = realized.lowered->zones.size(), depth = 0;
  TechniqueCounts techniques;
  for (auto [i, zone] : llvm::enumerate(realized.lowered->zones)) {
    const Outcome &outcome = realized.outcomes.emplace_back(
        placeZone(shop, zone, zones, policies.empty() ? nullptr : &policies[i]));
    if (!outcome.fitted)
      return outcome.ruledOut;
    realized.fits.push_back(
        {outcome.demand, outcome.work, outcome.policy.interface, *outcome.fitted});
    realized.rotations += outcome.rotations;
    depth = std::max(depth, outcome.depth);
    for (auto [total, count] : llvm::zip(techniques.counts, outcome.techniques.counts))
      total += count;
  }
  if (std::string unused = unusedTechnique(shop.options, techniques); !unused.empty())
    return unused;
  if (!shop.options.hasKeys())
    reserveCrossings(realized);
  std::optional<PlanKeys> keys = assembleKeys(realized.fits, shop.options, shop.parameters);
  if (!keys)
    return "its zones have no keys to cross by, or too large ones together";

  realized.keys = std::move(*keys);
  for (const ZoneFit &fit : realized.fits)
    realized.seconds += fit.fitted.seconds;
  realized.keyBytes = evalKeyFileBytes(realized.keys.keys);
  double opening =
      shop.options.hasKeys() ? 0 : double(zones - 1) * openingSeconds(realized.seconds);
  realized.score = shop.scoreOf(
      realized.seconds + opening, realized.keyBytes, depth,
      llvm::any_of(realized.fits, [](const ZoneFit &fit) { return fit.demand.unpacksBits; }));
  for (const ZoneFit &fit : realized.fits) {
    realized.rotations += std::llround(fit.demand.handovers);
    realized.seconds += shop.handoverSeconds(fit.demand);
    realized.score += shop.handoverSeconds(fit.demand);
  }
  return "";
}

} // namespace

std::string Realization::description() const {
  std::vector<Trial> zones;
  for (auto [i, zone] : llvm::enumerate(mapping.zones)) {
    Trial &trial = zones.emplace_back(Candidate{zone});
    for (auto [id, choice] : llvm::enumerate(mapping.choices))
      if (lowered && choice.zone == int(i))
        trial.usage.push_back(lowered->usage[id]);
    if (i < outcomes.size())
      trial.figures.policy = outcomes[i].policy;
  }
  return llvm::join(llvm::map_range(zones, std::mem_fn(&Trial::description)), "; ");
}

Realization realize(Workshop &shop, const Mapping &mapping, llvm::ArrayRef<NoisePolicy> policies) {
  Realization realized{mapping};
  realized.ruledOut = complete(shop, realized, policies);
  return realized;
}

} // namespace lutc
