#include "compiler/Keys/Handover.h"

#include "compiler/Keys/RingOffers.h"
#include "compiler/Keys/SplitKeys.h"
#include "runtime/base/Error.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Primes.h"
#include "runtime/model/Security.h"
#include "runtime/model/Sharing.h"

#include <llvm/Support/FormatVariadic.h>

namespace lutc {
namespace {

/// The shortest ring in which a shared key can be quiet enough, and the longest that a zone may
/// have.
constexpr int sharedDegree = 4096, longestZoneRing = 16384;
/// A longer ring is no quieter, and a shorter one has too little room for a digit.
constexpr int exportDegrees[] = {2048, 4096};
/// Each digit gets this share of the failure budget.
constexpr double log2DigitShare = -24;
/// Of the room in a selector. What the result and this leave covers results with heavy tails.
constexpr double switchingShare = 0.4;
static_assert(handoverResultShare + switchingShare < 1);
constexpr int smallModulusBits = 32, dimensionStep = 8, mostDimension = 2048;
constexpr Gadget quietestKeySwitch{.baseLog = 1, .levels = 16};
constexpr int wordBits = 64, mostLimbs = 4;

Variance keySwitchRoomOf(const HandoverKeys &keys, double log2Chance) {
  Variance room{std::pow(0.25 / (1 << maxSharedDigitBits) / deviationsFor(log2Chance), 2)};
  return switchingShare * room + -1 * modulusSwitchNoise(keys.small, keys.ring.degree);
}

/// With the shortest small secret that any zone's digits can be switched to, and no rotation yet.
std::optional<HandoverKeys> secretsOf(int degree, double log2Chance) {
  HandoverKeys keys{.ring = secureSecret(1, degree, wordBits).value()};
  SecretParameters source = secureSecret(1, longestZoneRing, wordBits).value();
  for (int dimension = 512; dimension <= mostDimension; dimension += dimensionStep) {
    keys.small = secureSecret(dimension, 1, smallModulusBits).value();
    keys.keySwitchRoom = keySwitchRoomOf(keys, log2Chance);
    if (keySwitchNoise(source, keys.small, quietestKeySwitch).total() <= keys.keySwitchRoom)
      return keys;
  }
  return std::nullopt;
}

Variance noiseOf(const HandoverKeys &keys) {
  return rotationNoise(keys.small, keys.ring, keys.rotation).total();
}

/// Prices the offer, and keeps it if it is the fastest so far.
void consider(HandoverKeys &best, HandoverKeys offer, const PlanOptions &options) {
  Workload work;
  work.add({.rotations = {double(rotationPassSize)}}, options.width());
  offer.secondsPerDigit = rotationSeconds(options.costs, work.rotations[Lookups],
                                          offer.small.dimension(), offer.ring, offer.rotation) /
                          rotationPassSize;
  offer.bytes = rotationBodyBytes(offer.small, offer.ring, offer.rotation);
  if (best.bytes == 0 ||
      std::pair(offer.secondsPerDigit, offer.bytes) < std::pair(best.secondsPerDigit, best.bytes))
    best = offer;
}

/// The mask's rounding is multiplied by the secret, so its gadget must keep every bit of a word.
std::vector<RotationParameters> floodableOffers(const HandoverKeys &keys, bool isExact,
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

HandoverKeys chooseSharedKeys(const PlanOptions &options, double log2Chance) {
  std::optional<HandoverKeys> offer = secretsOf(sharedDegree, log2Chance);
  if (!offer)
    throw Error("no shared key fails as seldom as the budget asks; pass a larger --failure");
  HandoverKeys best;
  for (const RotationParameters &key : floodableOffers(*offer, options.deterministic, log2Chance)) {
    offer->rotation = key;
    if (isHiddenByFlooding(noiseOf(*offer)))
      consider(best, *offer, options);
  }
  if (best.bytes == 0)
    throw Error("no shared key is quiet enough at this failure budget; pass a larger --failure");
  return best;
}

std::vector<HandoverKeys> exportOffers(const PlanOptions &options, double log2Chance) {
  if (options.interface) {
    const KeyParameters &keys = options.interface->keys;
    const RotationParameters &key = handoverKey(keys);
    HandoverKeys existing{keys.secrets[key.to], keys.secrets[key.from], key};
    existing.keySwitchRoom = keySwitchRoomOf(existing, log2Chance);
    return {existing};
  }
  std::vector<HandoverKeys> offers;
  for (int degree : exportDegrees)
    if (std::optional<HandoverKeys> keys = secretsOf(degree, log2Chance)) {
      RingOffers ring(
          {keys->ring, options.backends().front(), RotationKind::Ginx, Distribution::Binary},
          options);
      for (const RingOffers::Rotation &rotation : ring.rotations)
        offers.emplace_back(*keys).rotation = rotation.parameters;
    }
  if (offers.empty())
    throw Error("no result for CKKS fails as seldom as the budget asks; pass a larger --failure");
  return offers;
}

/// The least error that these keys allow a result. Infinite if it could not even be decrypted.
double leastErrorOf(const CkksValue &result, const HandoverKeys &keys, const CkksDescription &ckks,
                    double deviations) {
  // At worst each digit is one bit.
  double digits = digitLayout(result.leaf.range, 1).count;
  Variance joined = digits * noiseOf(keys);
  if (deviations * std::sqrt(joined.value) > std::exp2(-result.bits - 1))
    return std::numeric_limits<double>::infinity();
  Variance total = joined + exportNoise(keys.ring, keys.rotation.backend, ckks);
  return result.drift + result.turn * deviations * std::sqrt(total.value);
}

HandoverKeys chooseExportKeys(const PlanOptions &options, llvm::ArrayRef<Signature> signatures,
                              double log2Chance) {
  std::vector<HandoverKeys> offers = exportOffers(options, log2Chance);
  double deviations = deviationsFor(log2Chance);
  for (const Signature &signature : signatures) {
    std::optional<CkksValue> result = ckksResult(options.ckks, signature);
    if (!result)
      continue;
    double least = std::numeric_limits<double>::infinity();
    std::erase_if(offers, [&](const HandoverKeys &offer) {
      double error = leastErrorOf(*result, offer, options.ckks.value(), deviations);
      least = std::min(least, error);
      return error > result->array.error;
    });
    if (!offers.empty())
      continue;
    std::string remedy = "give it a larger scale, or a type with fewer fraction bits";
    if (std::isfinite(least))
      remedy = least < result->turn / 8
                   ? llvm::formatv("an error of {0:e2} can be met", 1.01 * least).str()
                   : "the modulus is too small for any result";
    throw Error(llvm::formatv(
        "{0} keys are quiet enough to return the result of '{1}' to CKKS with an error of {2:e2}\n"
        "note: {3}",
        options.interface ? "none of the interface's" : "no secure", signature.name,
        result->array.error, options.interface ? "without --interface it gets new keys" : remedy));
  }
  HandoverKeys best;
  for (const HandoverKeys &offer : offers)
    consider(best, offer, options);
  return best;
}

} // namespace

HandoverKeys chooseHandoverKeys(const PlanOptions &options, llvm::ArrayRef<Signature> signatures) {
  if (!options.handsOver())
    return {};
  double log2Chance = options.log2Failure + log2DigitShare;
  return options.sharedKey ? chooseSharedKeys(options, log2Chance)
                           : chooseExportKeys(options, signatures, log2Chance);
}

} // namespace lutc
