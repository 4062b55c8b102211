#include "compiler/Planner/RingOffers.h"

#include "compiler/Planner/SplitKeys.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Security.h"

namespace lutc {
namespace {

using Choice = PlanOptions::Choice;

constexpr int maxOfferedLimbs = 3;
constexpr Gadget plainProductGadget{10, 5};
/// Each rotation's or trace's limbs get this share of the failure budget.
constexpr double log2LimbShare = -48;
constexpr int maxRingLevels = 6, maxKeySwitchLevels = 16, maxGgswLevels = 8, maxRingBaseLog = 26;
/// A gadget finer than a double's precision gains nothing.
constexpr int maxRingGadgetBits = 52;
/// One more level is offered only if it leaves at most this share of the noise.
constexpr double worthwhile = 0.8;
/// A trace costs little beside its rotation, so it may add only this share to the rotation's noise.
constexpr double conversionShare = 1.0 / 8;

/// The gadget of so many levels, within `bits` in all, whose base makes `noiseOf` least.
template <class NoiseOf>
Gadget quietestGadget(int levels, int bits, NoiseOf noiseOf, int leastBase = 1) {
  Gadget best{leastBase, levels};
  Variance least = noiseOf(best);
  // Rounding falls as the base grows and every other term rises, so there is one minimum.
  for (Gadget next{leastBase + 1, levels}; next.baseLog <= std::min(bits / levels, maxRingBaseLog);
       ++next.baseLog) {
    Variance noise = noiseOf(next);
    if (noise > least)
      break;
    best = next;
    least = noise;
  }
  return best;
}

/// All the errors in one level of a GGSW bit, apart from those of its LWE ciphertext.
Variance conversionNoise(const SecretParameters &secret, const GgswParameters &key) {
  GgswNoise noise = ggswNoise(secret, key);
  return noise.rows + secret.dimension() / 2.0 * noise.level;
}

} // namespace

std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus,
                                             Distribution distribution) {
  auto sigma = secureLog2Sigma(distribution, rank * degree, log2Modulus);
  if (!sigma)
    return std::nullopt;
  return SecretParameters{rank, degree, distribution, log2Modulus, *sigma};
}

RingOffers::RingOffers(const SecretParameters &secret, const PlanOptions &options)
    : secret(secret), backend(options.backend()),
      distribution(RotationParameters{.kind = options.rotationKind()}.distribution()),
      splitKeys(options.splitKeys()), log2LimbLimit(options.log2Failure + log2LimbShare) {
  auto keyOf = [&](Gadget mask, Gadget body) {
    return RotationParameters{
        .kind = options.rotationKind(), .backend = backend, .mask = mask, .body = body};
  };
  auto noiseOf = [&](Gadget mask, Gadget body) {
    return rotationNoise({.rank = 1}, secret, keyOf(mask, body)).total();
  };
  // The two gadgets' terms are separate, and the mask's are by far the larger at one base. So the
  // mask's gadget is chosen for both, and the body's beside the finest of those.
  std::vector<Gadget> masks, bodies;
  for (int levels = 1; levels <= maxRingLevels; ++levels)
    masks.push_back(quietestGadget(levels, maxRingGadgetBits,
                                   [&](Gadget mask) { return noiseOf(mask, mask); }));
  for (int levels = 1; levels <= maxRingLevels; ++levels)
    bodies.push_back(quietestGadget(levels, maxRingGadgetBits,
                                    [&](Gadget body) { return noiseOf(masks.back(), body); }));
  for (Gadget mask : masks)
    for (Gadget body : bodies)
      if (body.levels <= mask.levels && splitKeys != Choice::Always)
        rotations.push_back({keyOf(mask, body), noiseOf(mask, body)});
  if (splitKeys != Choice::Never)
    addSplitRotations(masks, options.rotationKind());
}

double RingOffers::workOf(int rows, Limbs limbs) const {
  int columns = (secret.rank + 1) * limbs.count;
  return (limbs.isSplit() ? 1.6 : 1) * (rows + columns) + 0.22 * rows * columns;
}

void RingOffers::addSplitRotations(std::span<const Gadget> plainMasks, RotationKind kind) {
  auto workOfKey = [&](const RotationParameters &key) {
    return workOf(key.rows(secret.rank), key.limbs);
  };
  for (Gadget plain : plainMasks)
    for (int limbs = 2; limbs <= maxOfferedLimbs; ++limbs) {
      std::optional<RotationParameters> key =
          bestSplitKey({.rank = maxSmallDimension}, secret,
                       {.kind = kind, .mask = plain, .limbs = {limbs}}, log2LimbLimit);
      if (!key)
        continue;
      Variance noise = rotationNoise({.rank = 1}, secret, *key).total();
      if (std::ranges::none_of(rotations, [&](const Rotation &other) {
            return workOfKey(other.parameters) <= workOfKey(*key) &&
                   worthwhile * other.noise <= noise;
          }))
        rotations.push_back({*key, noise});
    }
}

std::vector<RingOffers::Trace>
RingOffers::traces(int limbCount, const std::function<Variance(Trace)> &noiseOf) const {
  std::vector<Trace> found;
  for (int levels = 1; levels <= 2 * maxRingLevels; ++levels)
    found.push_back({quietestGadget(levels, maxRingGadgetBits,
                                    [&](Gadget gadget) { return noiseOf({gadget}); })});
  for (int count = 2; count <= limbCount && splitKeys != Choice::Never; ++count)
    for (int levels = 1; levels <= (count == 2 ? maxRingLevels : 2 * maxRingLevels); ++levels) {
      auto limbsOf = [&](Gadget gadget) {
        return widestLimbs(count, log2LimbLimit,
                           [&](Limbs limbs) {
                             return log2LimbFailure(secret, gadget, limbs, secret.degree);
                           })
            .value_or(Limbs());
      };
      Gadget gadget = quietestGadget(
          levels, 64, [&](Gadget trial) { return noiseOf({trial, limbsOf(trial)}); },
          found[levels - 1].gadget.baseLog);
      found.push_back({gadget, limbsOf(gadget)});
    }
  std::ranges::stable_sort(found, {}, [&](Trace trace) {
    return workOf(secret.rank * trace.gadget.levels, trace.limbs) +
           3.0 * (secret.rank + 1) * trace.limbs.isSplit();
  });
  return found;
}

const std::vector<RingOffers::SmallKey> &RingOffers::smallKeys(int dimension) {
  std::optional<std::vector<SmallKey>> &known = knownSmallKeys[dimension];
  if (known)
    return *known;
  std::vector<SmallKey> &front = known.emplace();
  for (int halfWords = 1; halfWords <= 2 * maxKeySwitchLevels; ++halfWords)
    for (int bits : {16, 32}) {
      int levels = halfWords * 16 / bits;
      std::optional<SecretParameters> small = secureSecret(dimension, 1, bits, distribution);
      if (!small || levels * bits != halfWords * 16 || levels > maxKeySwitchLevels)
        continue;
      auto noiseOf = [&](Gadget gadget) { return keySwitchNoise(secret, *small, gadget).total(); };
      Gadget gadget = quietestGadget(levels, bits, noiseOf);
      if (front.empty() || noiseOf(gadget) < front.back().noise)
        front.push_back({*small, gadget, noiseOf(gadget)});
    }
  return front;
}

const std::vector<RingOffers::Packing> &RingOffers::packings(PackingKind kind, int boxes) {
  auto [place, isNew] = knownPackings.try_emplace({kind, boxes});
  bool isTrace = kind == PackingKind::Trace;
  auto offerOf = [&](Trace trace) {
    PackingParameters key{0, backend, trace.gadget, kind, isTrace ? 0 : boxes, trace.limbs};
    return Packing{key, packingNoise(secret, key, boxes)};
  };
  if (isNew)
    for (Trace trace : traces(isTrace ? 2 : 1, [&](Trace trial) { return offerOf(trial).noise; }))
      place->second.push_back(offerOf(trace));
  return place->second;
}

const std::vector<RingOffers::Product> &RingOffers::products(int bits, int pairs) {
  auto [place, isNew] = knownProducts.try_emplace({bits, pairs});
  if (!isNew)
    return place->second;
  // The two traces cost far more than the rest, so the rest is made as quiet as it can be.
  GgswParameters key{.kind = GgswKind::Product, .backend = backend};
  key.gadget = key.conversion = plainProductGadget;
  key.schemeSwitch = quietestGadget(5, maxRingGadgetBits, [&](Gadget trial) {
    key.schemeSwitch = trial;
    return tensorNoise(secret, key, pairs, bits).relinearisation;
  });
  auto offerOf = [&](Trace trace) {
    key.conversion = trace.gadget;
    key.limbs = trace.limbs;
    // The product shares the trace's limbs, so its digits must be smaller.
    int base = std::max(trace.gadget.baseLog - 3, 2);
    key.gadget = trace.limbs.isSplit() ? Gadget{base, 62 / base} : plainProductGadget;
    TensorNoise noise = tensorNoise(secret, key, pairs, bits);
    // As for a square, whose two sides have one error.
    return Product{key, noise.added() + 2 * noise.packing};
  };
  for (Trace trace : traces(maxOfferedLimbs, [&](Trace trial) { return offerOf(trial).noise; }))
    place->second.push_back(offerOf(trace));
  return place->second;
}

std::vector<GgswParameters> RingOffers::conversions(GgswKind kind) const {
  GgswParameters key{.kind = kind, .backend = backend};
  if (kind == GgswKind::Given)
    return {key};
  auto choose = [&](Gadget GgswParameters::*part, int levels) {
    key.*part = quietestGadget(levels, maxRingGadgetBits, [&](Gadget trial) {
      key.*part = trial;
      return conversionNoise(secret, key);
    });
  };
  std::vector<GgswParameters> front;
  auto adopt = [&](Trace trace) {
    if (kind == GgswKind::Trace)
      key.schemeSwitch = {maxRingGadgetBits / maxRingLevels, maxRingLevels};
    key.conversion = trace.gadget;
    key.limbs = trace.limbs;
    return conversionNoise(secret, key);
  };
  for (Trace trace : traces(kind == GgswKind::Trace ? 2 : 1, adopt)) {
    // A scheme switch runs once where the trace runs log N times, so it is made nearly as quiet as
    // the finest one would be.
    Variance finest = adopt(trace);
    for (int switchLevels = 1; kind == GgswKind::Trace && switchLevels <= maxRingLevels;
         ++switchLevels) {
      choose(&GgswParameters::schemeSwitch, switchLevels);
      if (worthwhile * conversionNoise(secret, key) < finest)
        break;
    }
    if (front.empty() ||
        conversionNoise(secret, key) < worthwhile * conversionNoise(secret, front.back()))
      front.push_back(key);
  }
  return front;
}

void RingOffers::addGadgets(std::vector<Ggsw> &offers, GgswParameters key, const Rotation *rotation,
                            int dimension) const {
  GgswNoise rows = ggswNoise(secret, key);
  RotationNoise each =
      rotation ? rotationNoise({.rank = dimension}, secret, rotation->parameters) : RotationNoise();
  auto noiseOf = [&](Gadget gadget) {
    key.gadget = gadget;
    // The levels lie side by side in one rotation, so its correlated part is the same in all.
    CmuxNoise cmux = cmuxNoise(
        secret, key, rows,
        {gadget.levels * each.total(), each.total() + (gadget.levels - 1) * each.correlated});
    return ProductNoise{cmux.total(), cmux.tail};
  };
  for (int levels = 1; levels <= maxGgswLevels; ++levels) {
    ProductNoise noise = noiseOf(quietestGadget(
        levels, maxRingGadgetBits, [&](Gadget trial) { return noiseOf(trial).variance; }));
    if (levels == 1 || noise.variance < worthwhile * offers.back().noise.variance)
      offers.push_back({key, rotation, noise});
  }
}

const std::vector<RingOffers::Ggsw> &RingOffers::ggsws(GgswKind kind, int dimension) {
  auto [place, isNew] = knownGgsws.try_emplace({kind, dimension});
  std::vector<Ggsw> &offers = place->second;
  if (!isNew)
    return offers;
  std::vector<GgswParameters> &keys = knownConversions[kind];
  if (keys.empty())
    keys = conversions(kind);
  if (dimension == 0) {
    for (const GgswParameters &key : keys)
      addGadgets(offers, key, nullptr, 0);
    return offers;
  }
  for (const Rotation &rotation : rotations) {
    // With one more level of body than the last, and hardly less noise.
    if (!rotation.parameters.limbs.isSplit() && rotation.parameters.body.levels > 1 &&
        rotation.noise > worthwhile * (&rotation - 1)->noise)
      continue;
    // No bit needs to be that quiet.
    if (rotation.parameters.limbs.isSplit() && rotation.parameters.mask.levels > 3)
      continue;
    Variance allowed = conversionShare * secret.dimension() / 2 * dimension * rotation.noise;
    auto quiet = std::find_if(keys.begin(), keys.end() - 1, [&](const GgswParameters &key) {
      return conversionNoise(secret, key) <= allowed;
    });
    addGadgets(offers, *quiet, &rotation, dimension);
  }
  return offers;
}

} // namespace lutc
