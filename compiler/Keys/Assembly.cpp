#include "compiler/Keys/Assembly.h"

#include "runtime/model/FileSize.h"
#include "runtime/model/Generations.h"
#include "runtime/model/Sharing.h"

namespace lutc {
namespace {

constexpr int maxCrossingLevels = 16;
constexpr double keptRooms[] = {0.25, 0.5, 0.75};

/// Adds one zone's keys after those of others, and returns their roles there. Its ring secret is
/// the first of its own, and is among the others already unless `ring` is `newRing`.
ZoneKeys append(KeyParameters &all, const FittedKeys &fitted, int ring) {
  size_t shared = ring != newRing;
  auto moveSecret = [&](int &position) {
    position = shared && position == 0 ? ring : position + int(all.secrets.size() - shared);
  };
  auto move = [](int &position, const auto &before) {
    position += position == noKey ? 0 : int(before.size());
  };
  ZoneKeys roles = fitted.roles;
  KeyParameters own = fitted.keys;
  moveSecret(roles.secret);
  for (KeySet &set : roles.sets) {
    move(set.keySwitch, all.keySwitches);
    move(set.rotation, all.rotations);
  }
  move(roles.packing, all.packings);
  move(roles.bits, all.ggsws);
  move(roles.products, all.ggsws);
  move(roles.sharedPicks, all.rotations);
  for (int &lift : roles.lifts)
    move(lift, all.rotations);

  auto adopt = [&](auto &list, auto &keys, auto... secretsOfKey) {
    for (auto &key : keys)
      (moveSecret(key.*secretsOfKey), ...);
    llvm::append_range(list, keys);
  };
  adopt(all.keySwitches, own.keySwitches, &KeySwitchParameters::from, &KeySwitchParameters::to);
  adopt(all.rotations, own.rotations, &RotationParameters::from, &RotationParameters::to);
  adopt(all.packings, own.packings, &PackingParameters::secret);
  adopt(all.ggsws, own.ggsws, &GgswParameters::secret);
  llvm::append_range(all.secrets, llvm::drop_begin(own.secrets, shared));
  all.hasPublicKey = own.hasPublicKey;
  return roles;
}

int findKeySwitch(const KeyParameters &keys, int from, int to) {
  auto found = llvm::find_if(keys.keySwitches, [&](const KeySwitchParameters &key) {
    return key.from == from && key.to == to;
  });
  return found == keys.keySwitches.end() ? noKey : int(found - keys.keySwitches.begin());
}

/// Adds one with the fewest levels whose noise `fits`, and gives its position. Among existing keys
/// it finds one, and the checking pass has the last word on its noise.
int provideKeySwitch(KeyParameters &keys, int from, int to, const PlanOptions &options,
                     llvm::function_ref<bool(Variance)> fits) {
  if (options.hasKeys())
    return findKeySwitch(keys, from, to);
  const SecretParameters &small = keys.secrets[to];
  for (KeySwitchKind kind : options.keySwitchKinds()) {
    // A key for lookups grows with its base.
    int mostBaseLog = kind == KeySwitchKind::Lookup ? 4 : small.log2Modulus;
    for (int levels = 1; levels <= maxCrossingLevels; ++levels)
      for (int baseLog = 2 - (kind != KeySwitchKind::Lookup);
           baseLog <= std::min({mostBaseLog, small.log2Modulus / levels, 16}); ++baseLog)
        if (fits(keySwitchNoise(keys.secrets[from], small, {baseLog, levels}, kind).total())) {
          keys.keySwitches.push_back({from, to, {baseLog, levels}, kind});
          return int(keys.keySwitches.size()) - 1;
        }
  }
  return noKey;
}

/// The key switch by which digits of one zone go to the small secret of another's lookups.
int provideCrossing(PlanKeys &plan, llvm::ArrayRef<ZoneFit> zones, int from, int to,
                    const PlanOptions &options) {
  KeyParameters &keys = plan.keys;
  const RotationParameters &rotation = keys.rotations[plan.zones[to].sets[Lookups].rotation];
  double log2Chance = log2ChanceOfRounding(options, zones[to].demand) -
                      (zones[from].demand.hasHiddenTails() ? log2ChernoffLoss : 0);
  const Exports &digits = zones[from].demand.exports.at(to);
  // They are scaled up to fill their boxes.
  double gain = std::pow(double(plan.zones[from].boxes()) / digits.boxes, 2);
  ProductNoise noise{gain * digits.noise * zones[from].fitted.unit,
                     gain * digits.tail * zones[from].fitted.tailUnit};
  Variance rounding = modulusSwitchNoise(
      keys.secrets[rotation.from], switchedDegree(rotation, keys.secrets[rotation.to].degree));
  return provideKeySwitch(
      keys, plan.zones[from].secret, rotation.from, options, [&](Variance added) {
        return log2Failure(0.25 / digits.boxes, added + rounding, noise) <= log2Chance;
      });
}

/// Returns a zone that some digits cannot enter, if there is one.
std::optional<size_t> addCrossings(PlanKeys &plan, llvm::ArrayRef<ZoneFit> zones,
                                   const PlanOptions &options) {
  for (auto [from, zone] : llvm::enumerate(zones))
    for (int to : llvm::make_first_range(zone.demand.exports)) {
      // A zone with no lookups has used none of the digits that were meant for it.
      if (!plan.zones[to].sets[Lookups].exists())
        continue;
      plan.zones[to].crossings.resize(zones.size(), noKey);
      int &position = plan.zones[to].crossings[from];
      position = provideCrossing(plan, zones, int(from), to, options);
      if (position == noKey)
        return to;
    }
  return std::nullopt;
}

/// Adds a last zone under the secret that results are handed over to, which every other can cross
/// to.
bool addHandover(PlanKeys &plan, const HandoverKeys &handover, const PlanOptions &options) {
  KeyParameters &keys = plan.keys;
  if (!options.interface) {
    RotationParameters &rotation = keys.rotations.emplace_back(handover.rotation);
    (options.sharedKey ? keys.sharedSecret : keys.exportSecret) = rotation.to =
        int(keys.secrets.size());
    rotation.from = rotation.to + 1;
    llvm::append_values(keys.secrets, handover.ring, handover.small);
  }
  const RotationParameters &rotation = handoverKey(keys);
  ZoneKeys last{.secret = rotation.to, .phaseBits = maxSharedDigitBits + 1};
  for (const ZoneKeys &zone : plan.zones)
    last.crossings.push_back(
        provideKeySwitch(keys, zone.secret, rotation.from, options,
                         [&](Variance added) { return added <= handover.keySwitchRoom; }));
  last.sets[Lookups] = {last.crossings.front(), int(&rotation - keys.rotations.data())};
  plan.zones.push_back(last);
  return !llvm::is_contained(last.crossings, noKey);
}

} // namespace

std::optional<PlanKeys> assembleKeys(llvm::MutableArrayRef<ZoneFit> zones,
                                     const PlanOptions &options, ParameterSearch &search) {
  while (true) {
    PlanKeys plan{options.interface ? options.interface->keys : KeyParameters()};
    if (options.extends)
      plan.keys.extensions.push_back(countsOf(plan.keys));
    for (const ZoneFit &zone : zones)
      plan.zones.push_back(options.hasKeys() ? zone.fitted.roles
                                             : append(plan.keys, zone.fitted, zone.demand.secret));
    std::optional<size_t> tight = addCrossings(plan, zones, options);
    if (!tight && options.handsOver() && !addHandover(plan, search.handover, options))
      return std::nullopt;
    if (!tight)
      return evalKeyFileBytes(plan.keys) <= options.maxKeyBytes ? std::optional(plan)
                                                                : std::nullopt;
    ZoneFit &zone = zones[*tight];
    const double *room = std::ranges::upper_bound(keptRooms, zone.demand.keptRoom);
    if (options.hasKeys() || room == std::end(keptRooms))
      return std::nullopt;
    zone.demand.keptRoom = *room;
    std::optional<FittedKeys> fitted = search.fit(zone.demand, zone.work);
    if (!fitted)
      return std::nullopt;
    zone.fitted = std::move(*fitted);
  }
}

} // namespace lutc
