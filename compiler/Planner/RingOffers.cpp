#include "compiler/Planner/RingOffers.h"

#include "runtime/model/Security.h"

namespace lutc {
namespace {

constexpr int maxRingLevels = 6, maxKeySwitchLevels = 16, maxGgswLevels = 8, maxRingBaseLog = 26;
/// A gadget finer than a double's precision gains nothing.
constexpr int maxRingGadgetBits = 52;
/// One more level is offered only if it leaves at most this share of the noise.
constexpr double worthwhile = 0.8;
/// A trace costs little beside its rotation, so it may add only this share to the rotation's noise.
constexpr double conversionShare = 1.0 / 8;

/// The gadget of so many levels, within `bits` in all, whose base makes `noiseOf` least.
template <class NoiseOf>
Gadget quietestGadget(int levels, int bits, NoiseOf noiseOf) {
  Gadget best{1, levels};
  Variance least = noiseOf(best);
  // Rounding falls as the base grows and every other term rises, so there is one minimum.
  for (Gadget next{2, levels}; next.baseLog <= std::min(bits / levels, maxRingBaseLog);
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

std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus) {
  auto sigma = secureLog2Sigma(Distribution::Binary, rank * degree, log2Modulus);
  if (!sigma)
    return std::nullopt;
  return SecretParameters{rank, degree, Distribution::Binary, log2Modulus, *sigma};
}

RingOffers::RingOffers(const SecretParameters &secret, RingBackend backend)
    : secret(secret), backend(backend) {
  auto noiseOf = [&](Gadget mask, Gadget body) {
    return rotationNoise({.rank = 1}, secret, {.backend = backend, .mask = mask, .body = body})
        .total();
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
      if (body.levels <= mask.levels)
        rotations.push_back(
            {{.backend = backend, .mask = mask, .body = body}, noiseOf(mask, body)});
}

const std::vector<RingOffers::SmallKey> &RingOffers::smallKeys(int dimension) {
  std::optional<std::vector<SmallKey>> &known = knownSmallKeys[dimension];
  if (known)
    return *known;
  std::vector<SmallKey> &front = known.emplace();
  for (int halfWords = 1; halfWords <= 2 * maxKeySwitchLevels; ++halfWords)
    for (int bits : {16, 32}) {
      int levels = halfWords * 16 / bits;
      std::optional<SecretParameters> small = secureSecret(dimension, 1, bits);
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
  for (int levels = 1; isNew && levels <= 2 * maxRingLevels; ++levels) {
    PackingParameters packing{
        .backend = backend, .kind = kind, .boxes = kind == PackingKind::BaseAware ? boxes : 0};
    packing.gadget = quietestGadget(levels, maxRingGadgetBits, [&](Gadget trial) {
      packing.gadget = trial;
      return packingNoise(secret, packing, boxes);
    });
    place->second.push_back({packing, packingNoise(secret, packing, boxes)});
  }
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
  for (int levels = 1; levels <= 2 * maxRingLevels; ++levels) {
    if (kind == GgswKind::Trace)
      key.schemeSwitch = {maxRingGadgetBits / maxRingLevels, maxRingLevels};
    choose(&GgswParameters::conversion, levels);
    // A scheme switch runs once where the trace runs log N times, so it is made nearly as quiet as
    // the finest one would be.
    Variance finest = conversionNoise(secret, key);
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
    if (&rotation != rotations.data() && rotation.parameters.body.levels > 1 &&
        rotation.noise > worthwhile * (&rotation - 1)->noise)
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
