#include "compiler/Keys/Assembly.h"

#include "runtime/model/FileSize.h"
#include "runtime/model/Generations.h"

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

/// Digits of one zone, on their way to the small secret of another's lookups.
class Crossing {
public:
  Crossing(const PlanKeys &plan, llvm::ArrayRef<ZoneFit> zones, int from, int to,
           const PlanOptions &options)
      : keys(plan.keys), options(options), source(plan.zones[from].secret),
        rotation(keys.rotations[plan.zones[to].sets[Lookups].rotation]),
        log2Chance(log2ChanceOfRounding(options, zones[to].demand) -
                   (zones[from].demand.hasHiddenTails() ? log2ChernoffLoss : 0)) {
    const Exports &digits = zones[from].demand.exports.at(to);
    // They are scaled up to fill their boxes.
    double gain = std::pow(double(plan.zones[from].boxes()) / digits.boxes, 2);
    margin = 0.25 / digits.boxes;
    noise = {gain * digits.noise * zones[from].fitted.unit,
             gain * digits.tail * zones[from].fitted.tailUnit};
  }

  /// Of existing keys. The checking pass has the last word on its noise.
  int findKey() const {
    auto found = llvm::find_if(keys.keySwitches, [&](const KeySwitchParameters &key) {
      return key.from == source && key.to == rotation.from;
    });
    return found == keys.keySwitches.end() ? noKey : int(found - keys.keySwitches.begin());
  }

  /// With the fewest levels that are quiet enough.
  std::optional<KeySwitchParameters> newKey() const {
    const SecretParameters &small = keys.secrets[rotation.from];
    for (KeySwitchKind kind : options.keySwitchKinds()) {
      // A key for lookups grows with its base.
      int mostBaseLog = kind == KeySwitchKind::Lookup ? 4 : small.log2Modulus;
      for (int levels = 1; levels <= maxCrossingLevels; ++levels)
        for (int baseLog = 2 - (kind != KeySwitchKind::Lookup);
             baseLog <= std::min({mostBaseLog, small.log2Modulus / levels, 16}); ++baseLog)
          if (KeySwitchParameters key{source, rotation.from, {baseLog, levels}, kind}; fits(key))
            return key;
    }
    return std::nullopt;
  }

private:
  bool fits(const KeySwitchParameters &key) const {
    const SecretParameters &small = keys.secrets[key.to];
    Variance added =
        keySwitchNoise(keys.secrets[source], small, key.gadget, key.kind).total() +
        modulusSwitchNoise(small, switchedDegree(rotation, keys.secrets[rotation.to].degree));
    return log2Failure(margin, added, noise) <= log2Chance;
  }

  const KeyParameters &keys;
  const PlanOptions &options;
  int source;
  const RotationParameters &rotation;
  double log2Chance, margin;
  ProductNoise noise;
};

/// Returns a zone that some digits cannot enter, if there is one.
std::optional<size_t> addCrossings(PlanKeys &plan, llvm::ArrayRef<ZoneFit> zones,
                                   const PlanOptions &options) {
  for (auto [from, zone] : llvm::enumerate(zones))
    for (int to : llvm::make_first_range(zone.demand.exports)) {
      // A zone with no lookups has used none of the digits that were meant for it.
      if (!plan.zones[to].sets[Lookups].exists())
        continue;
      Crossing crossing(plan, zones, int(from), to, options);
      plan.zones[to].crossings.resize(zones.size(), noKey);
      int &position = plan.zones[to].crossings[from];
      if (options.hasKeys()) {
        position = crossing.findKey();
      } else if (std::optional<KeySwitchParameters> key = crossing.newKey()) {
        position = int(plan.keys.keySwitches.size());
        plan.keys.keySwitches.push_back(*key);
      }
      if (position == noKey)
        return to;
    }
  return std::nullopt;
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
