#include "compiler/Keys/Handover.h"

#include "compiler/Keys/SplitKeys.h"
#include "runtime/base/Error.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Primes.h"
#include "runtime/model/Security.h"
#include "runtime/model/Sharing.h"

namespace lutc {
namespace {

/// The shortest ring in which a key can be quiet enough, and the longest that a zone may have.
constexpr int sharedDegree = 4096, longestZoneRing = 16384;
/// Each digit gets this share of the failure budget.
constexpr double log2DigitShare = -24;
/// Of the room in a selector. What the result and this leave covers results with heavy tails.
constexpr double switchingShare = 0.4;
static_assert(handoverResultShare + switchingShare < 1);
constexpr int smallModulusBits = 32, dimensionStep = 8, mostDimension = 2048;
constexpr Gadget quietestKeySwitch{.baseLog = 1, .levels = 16};
constexpr int wordBits = 64, mostLimbs = 4;

/// The shortest secret that any zone's digits can be switched to.
void chooseSmallSecret(HandoverKeys &keys, double log2Chance) {
  Variance room{std::pow(0.25 / (1 << maxSharedDigitBits) / deviationsFor(log2Chance), 2)};
  SecretParameters source = secureSecret(1, longestZoneRing, wordBits).value();
  for (int dimension = 512; dimension <= mostDimension; dimension += dimensionStep) {
    keys.small = secureSecret(dimension, 1, smallModulusBits).value();
    keys.keySwitchRoom = switchingShare * room + -1 * modulusSwitchNoise(keys.small, sharedDegree);
    if (keySwitchNoise(source, keys.small, quietestKeySwitch).total() <= keys.keySwitchRoom)
      return;
  }
  throw Error("no shared key fails as seldom as the budget asks; pass a larger --failure");
}

/// The mask's rounding is multiplied by the secret, so its gadget must keep every bit of a word.
std::vector<RotationParameters> rotationOffers(const HandoverKeys &keys, bool isExact,
                                               double log2Chance) {
  std::vector<RotationParameters> offers;
  for (Gadget mask : {Gadget{16, 4}, {8, 8}})
    for (int levels = 3; levels <= mask.levels; ++levels) {
      RotationParameters shape{.mask = mask, .body = {wordBits / levels, levels}};
      if (isExact) {
        shape.backend = RingBackend::Ntt16;
        offers.push_back(withModulus(shape, keys.ring, int(log2NttModulus(nttPrimes.size()))));
        continue;
      }
      for (int count = 2; count <= mostLimbs; ++count)
        for (int bits = wordBits + 8; bits <= maxKeyModulusBits; bits += 8) {
          RotationParameters key = withModulus(shape, keys.ring, bits);
          if (std::optional<Limbs> limbs = widestLimbs(count, log2Chance, [&](Limbs trial) {
                key.limbs = trial;
                return log2LimbFailure(keys.small, keys.ring, key);
              })) {
            key.limbs = *limbs;
            offers.push_back(key);
          }
        }
    }
  return offers;
}

} // namespace

HandoverKeys chooseHandoverKeys(const PlanOptions &options) {
  double log2Chance = options.log2Failure + log2DigitShare;
  HandoverKeys keys{.ring = secureSecret(1, sharedDegree, wordBits).value()};
  chooseSmallSecret(keys, log2Chance);

  Workload work;
  work.add({.rotations = {double(rotationPassSize)}}, options.width());
  for (const RotationParameters &key : rotationOffers(keys, options.deterministic, log2Chance)) {
    if (!isHiddenByFlooding(rotationNoise(keys.small, keys.ring, key).total()))
      continue;
    double seconds = rotationSeconds(options.costs, work.rotations[Lookups], keys.small.dimension(),
                                     keys.ring, key) /
                     rotationPassSize;
    uint64_t bytes = rotationBodyBytes(keys.small, keys.ring, key);
    if (keys.bytes == 0 || std::pair(seconds, bytes) < std::pair(keys.secondsPerDigit, keys.bytes))
      std::tie(keys.rotation, keys.secondsPerDigit, keys.bytes) = std::tie(key, seconds, bytes);
  }
  if (keys.bytes == 0)
    throw Error("no shared key is quiet enough at this failure budget; pass a larger --failure");
  return keys;
}

} // namespace lutc
