#include "compiler/Keys/ExtraKeys.h"

#include "runtime/model/KeySize.h"

namespace lutc {

using Rotation = RingOffers::Rotation;

/// A product with a monomial has heavier tails than a Gaussian, but passes a margin about as seldom
/// as one with this many times its variance, where the chance is near 2^-128.
constexpr double monomialInflation = 4;
constexpr double infinity = std::numeric_limits<double>::infinity();

static int smallSecretOf(const FittedKeys &fitted) {
  return fitted.keys.keySwitches[fitted.roles.sets[Lookups].keySwitch].to;
}

Variance leastLiftUnit(const RingOffers &ring, const Workload &work) {
  return std::exp2(2 * work.lifts.rbegin()->first) *
         std::ranges::min(ring.rotations, {}, &Rotation::noise).noise;
}

double leastLiftSeconds(const Costs &costs, const RingOffers &ring, const Workload &work,
                        Variance mostUnit, uint64_t maxBytes) {
  double total = 0;
  for (const auto &[quietness, load] : work.lifts) {
    Variance allowed = std::exp2(-2 * quietness) / minSmallDimension * mostUnit;
    double least = infinity;
    for (const auto &[key, noise] : ring.rotations)
      if (noise <= allowed &&
          rotationBodyBytes({.rank = minSmallDimension}, ring.secret, key) <= maxBytes)
        least = std::min(least, rotationSeconds(costs, load, minSmallDimension, ring.secret, key));
    total += least;
  }
  return total;
}

bool addLiftKeys(FittedKeys &fitted, const Workload &work, const RingOffers &ring,
                 const Costs &costs, llvm::function_ref<double(double, uint64_t)> scoreOf,
                 size_t limit) {
  std::vector<RotationParameters> &keys = fitted.keys.rotations;
  const SecretParameters &small = fitted.keys.secrets[smallSecretOf(fitted)];
  // The keys that lifts can use so far, by their positions, with the noise for each coefficient.
  int ofLookups = fitted.roles.sets[Lookups].rotation;
  llvm::SmallVector<std::pair<int, Variance>> usable{
      {ofLookups, noisePerCoefficient(ring.secret, keys[ofLookups])}};
  fitted.roles.lifts.resize(work.lifts.rbegin()->first + 1, noKey);
  // The quietest go first, since their keys can serve the others.
  for (const auto &[quietness, load] : llvm::reverse(work.lifts)) {
    Variance allowed = (1 + 1e-9) * std::exp2(-2 * quietness) / small.dimension() * fitted.unit;
    int &chosen = fitted.roles.lifts[quietness];
    double least = infinity;
    auto isBetter = [&](const RotationParameters &key, uint64_t bytes) {
      double score =
          scoreOf(rotationSeconds(costs, load, small.dimension(), ring.secret, key), bytes);
      return score < std::exchange(least, std::min(least, score));
    };
    for (auto [position, noise] : usable)
      if (noise <= allowed && isBetter(keys[position], 0))
        chosen = position;
    const Rotation *added = nullptr;
    for (const Rotation &offer : ring.rotations)
      if (usable.size() <= limit && offer.noise <= allowed &&
          isBetter(offer.parameters, rotationBodyBytes(small, ring.secret, offer.parameters)))
        added = &offer;
    if (least == infinity)
      return false;
    if (added) {
      chosen = int(keys.size());
      usable.emplace_back(chosen, added->noise);
      keys.emplace_back(added->parameters).from = smallSecretOf(fitted);
    }
  }
  return true;
}

double pickNoiseBound(SharedPicks method) {
  return sharedPickNoiseBound / (method == SharedPicks::Ggsw ? monomialInflation : 1);
}

bool addPickKey(FittedKeys &fitted, const Workload &work, RingOffers &ring, SharedPicks method,
                const Costs &costs, llvm::function_ref<double(double, uint64_t)> scoreOf) {
  const SecretParameters &small = fitted.keys.secrets[smallSecretOf(fitted)];
  Variance allowed = pickNoiseBound(method) * fitted.unit;
  const RotationParameters *chosen = nullptr;
  double least = infinity;
  for (const RotationParameters &key : ring.pickKeys(method)) {
    double score =
        scoreOf(rotationSeconds(costs, work.sharedPicks, small.dimension(), ring.secret, key),
                rotationBodyBytes(small, ring.secret, key));
    if (score < least && rotationNoise(small, ring.secret, key).total() <= allowed) {
      least = score;
      chosen = &key;
    }
  }
  if (!chosen)
    return false;
  fitted.roles.sharedPicks = int(fitted.keys.rotations.size());
  fitted.keys.rotations.emplace_back(*chosen).from = smallSecretOf(fitted);
  return true;
}

} // namespace lutc
