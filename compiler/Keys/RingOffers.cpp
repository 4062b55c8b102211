#include "compiler/Keys/RingOffers.h"

#include "compiler/Keys/SplitKeys.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Primes.h"

#include <numeric>

namespace lutc {
namespace {

using Choice = PlanOptions::Choice;

constexpr int maxOfferedLimbs = 3;
constexpr int productBaseLog = 10;
/// Each rotation's or trace's limbs get this share of the failure budget.
constexpr double log2LimbShare = -48;
constexpr int maxRingLevels = 6, maxKeySwitchLevels = 16, maxGgswLevels = 8, maxRingBaseLog = 26;
/// A gadget finer than a double's precision gains nothing, unless products are exact.
constexpr int realGadgetBits = 52, exactGadgetBits = 63;
constexpr int minRingDimension = 1024;
/// Unfolding gains too little in a shorter ring, or once its matrices
/// outgrow the second-level cache.
constexpr int leastUnfoldedDegree = 1024, mostUnfoldedWords = 16 << 10;
/// A wider window saves hardly any more automorphisms.
constexpr int automorphismWindow = 16;
/// A larger key takes longer to expand than it saves in hundreds of rotations.
constexpr uint64_t usualLookupBytes = 128 << 20;
/// `ntt16` takes up to this many more bits of noise than security needs, if that saves a prime.
constexpr double noiseForAPrime = 2;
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

SecretParameters anySmallSecret(int dimension) {
  static const std::optional<double> loosest = secureSecret(minSmallDimension, 1, 32)->normBound;
  return {.rank = dimension, .normBound = loosest};
}

Variance noisePerCoefficient(const SecretParameters &ring, const RotationParameters &key) {
  // The other kinds have a part that does not grow, which weighs most at the least dimensions.
  int dimension = key.isGinx() ? 1 : minSmallDimension + maxUnfolding / 2;
  return 1.0 / dimension * rotationNoise(anySmallSecret(dimension), ring, key).total();
}

static std::vector<SecretParameters> ringSecrets(RingBackend backend) {
  bool isExact = backend == RingBackend::Ntt16;
  std::vector<SecretParameters> secrets;
  static_assert(minRingDegree == 256 && maxRingDegree == 32768);
  for (int degree : {2048, 1024, 512, 256, 4096, 8192, 16384, 32768})
    // Past 4096 in all, noise is already at its floor and only a longer polynomial helps.
    for (int rank = 1; rank <= 8 && (rank == 1 || rank * degree <= 4096); ++rank) {
      if (rank * degree < minRingDimension || (isExact && degree < nttLength))
        continue;
      secrets.push_back(*secureSecret(rank, degree, 64));
      // A larger secret allows less noise in keys, which helps where no floating-point error hides
      // it.
      if (isExact && rank * degree <= 2048)
        secrets.push_back(*secureSecret(rank, degree, 64, Distribution::Uniform5));
    }
  for (SecretParameters &secret : secrets)
    if (int primes = nttPrimesFor(secret.log2Sigma + noiseForAPrime); isExact)
      secret.log2Sigma = std::max(secret.log2Sigma, log2MinimumSigma - log2NttModulus(primes));
  return secrets;
}

/// Only `ntt16` has rings that are not binary.
static std::vector<RingBackend> backendsUnder(const SecretParameters &ring,
                                              const PlanOptions &options) {
  if (ring.distribution != Distribution::Binary)
    return {RingBackend::Ntt16};
  std::vector<RingBackend> backends = options.backends();
  if (ring.degree < nttLength || nttPrimesFor(ring.log2Sigma) > int(nttPrimes.size()))
    std::erase(backends, RingBackend::Ntt16);
  return backends;
}

std::vector<RingChoice> ringChoices(const PlanOptions &options, const SecretParameters *existing) {
  using enum Distribution;
  std::vector<RingChoice> choices;
  for (RingBackend backend : existing ? backendsUnder(*existing, options) : options.backends())
    for (RotationKind kind : options.rotationKinds())
      for (Distribution small : {Binary, Ternary, Uniform5, Gaussian})
        if (RotationParameters{.kind = kind}.suits(small))
          for (const SecretParameters &secret :
               existing ? std::vector{*existing} : ringSecrets(backend))
            choices.push_back({secret, backend, kind, small});
  return choices;
}

RingOffers::RingOffers(const RingChoice &choice, const PlanOptions &options)
    : secret(choice.secret), backend(choice.backend), distribution(choice.distribution),
      ggswGadget(choice.ggswGadget),
      splitKeys(backend == RingBackend::Fft ? options.splitKeys() : Choice::Never),
      log2LimbLimit(options.log2Failure + log2LimbShare),
      gadgetBits(backend == RingBackend::Ntt16 ? exactGadgetBits : realGadgetBits),
      lookupBytes(std::min(options.maxKeyBytes, usualLookupBytes)),
      leastLookupBytes(options.use.contains(Technique::KeySwitchLookup) ? options.maxKeyBytes
                                                                        : lookupBytes),
      mostSmallDegree(options.avoid.contains(Technique::KeySwitchRing) ? 1 : maxKeySwitchDegree) {
  std::vector<Rotation> plain = rotationsOf(choice.kind);
  if (splitKeys != Choice::Always)
    rotations = plain;
  bool unfolds = choice.kind == RotationKind::Unfolded ||
                 (choice.kind == RotationKind::Ginx && options.unfoldsBatches());
  if (unfolds && backend == RingBackend::Fft && secret.degree >= leastUnfoldedDegree)
    for (const Rotation &offer :
         rotationsLike({.kind = RotationKind::UnfoldedSpectra, .window = 2}))
      if (const RotationParameters &key = offer.parameters;
          key.rows(secret.rank) * (secret.dimension() + secret.degree) <= mostUnfoldedWords &&
          key.body.levels + 1 >= key.mask.levels)
        rotations.push_back(offer);
  if (!plain.front().parameters.isGinx())
    return;
  if (splitKeys != Choice::Never)
    addSplitRotations(plain);
  if (backend == RingBackend::Ntt16)
    addLargeModulusRotations(choice.kind);
}

std::vector<RingOffers::Rotation> RingOffers::rotationsLike(RotationParameters shape) const {
  auto offerOf = [&](Gadget mask, Gadget body) {
    shape.mask = mask;
    shape.body = body;
    return Rotation{shape, noisePerCoefficient(secret, shape)};
  };
  // The two gadgets' terms are separate, and the mask's are by far the larger at one base. So the
  // mask's gadget is chosen for both, and the body's beside the finest of those.
  std::vector<Gadget> masks, bodies;
  for (int levels = 1; levels <= maxRingLevels; ++levels)
    masks.push_back(
        quietestGadget(levels, gadgetBits, [&](Gadget mask) { return offerOf(mask, mask).noise; }));
  for (int levels = 1; levels <= maxRingLevels; ++levels)
    bodies.push_back(quietestGadget(
        levels, gadgetBits, [&](Gadget body) { return offerOf(masks.back(), body).noise; }));
  std::vector<Rotation> offers;
  for (Gadget mask : masks)
    for (Gadget body : bodies)
      if (body.levels <= mask.levels)
        offers.push_back(offerOf(mask, body));
  return offers;
}

std::vector<RingOffers::Rotation> RingOffers::rotationsOf(RotationKind kind) const {
  RotationParameters shape{.kind = kind, .backend = backend};
  if (kind != RotationKind::Unfolded) {
    shape.window = shape.isGinx() ? 0 : automorphismWindow;
    return rotationsLike(shape);
  }
  std::vector<Rotation> offers;
  for (shape.window = 2; shape.window <= maxUnfolding; shape.window *= 2)
    std::ranges::copy(rotationsLike(shape), std::back_inserter(offers));
  return offers;
}

void RingOffers::addLargeModulusRotations(RotationKind kind) {
  for (int primes = 5; primes <= int(nttPrimes.size()); ++primes) {
    RotationParameters shape =
        withModulus({.kind = kind, .backend = backend}, secret, int(log2NttModulus(primes)));
    if (shape.log2Sigma > secret.log2Sigma - 1 || nttPrimesFor(shape.log2Sigma) != primes)
      continue;
    for (const Rotation &offer : rotationsLike(shape))
      if (offer.parameters.mask.levels > 1 &&
          offer.parameters.body.levels == offer.parameters.mask.levels)
        rotations.push_back(offer);
  }
}

const std::vector<RotationParameters> &RingOffers::pickKeys(SharedPicks method) {
  auto [place, isNew] = knownPickKeys.try_emplace(method);
  if (!isNew || distribution != Distribution::Binary)
    return place->second;
  bool isUnfolded = method == SharedPicks::Unfolded;
  for (auto [key, noise] : rotationsOf(isUnfolded ? RotationKind::Unfolded : RotationKind::Ginx)) {
    if (isUnfolded)
      place->second.push_back(key);
    for (int levels = 1; !isUnfolded && levels <= maxGgswLevels; ++levels) {
      key.monomial = quietestGadget(levels, gadgetBits, [&](Gadget trial) {
        key.monomial = trial;
        return rotationNoise(anySmallSecret(maxSmallDimension), secret, key).total();
      });
      place->second.push_back(key);
    }
  }
  return place->second;
}

double RingOffers::workOf(int rows, Limbs limbs) const {
  int columns = (secret.rank + 1) * limbs.count;
  return (limbs.isSplit() ? 1.6 : 1) * (rows + columns) + 0.22 * rows * columns;
}

void RingOffers::addSplitRotations(std::span<const Rotation> plain) {
  auto workOfKey = [&](const RotationParameters &key) {
    return workOf(key.rows(secret.rank), key.limbs);
  };
  for (const auto &[like, unused] : plain)
    for (int limbs = 2; limbs <= maxOfferedLimbs && like.body.levels == 1; ++limbs) {
      std::optional<RotationParameters> key =
          bestSplitKey(anySmallSecret(maxSmallDimension), secret,
                       {.kind = like.kind, .mask = like.mask, .limbs = {limbs}}, log2LimbLimit);
      if (!key)
        continue;
      Variance noise = rotationNoise(anySmallSecret(1), secret, *key).total();
      if (std::ranges::none_of(rotations, [&](const Rotation &other) {
            return other.parameters.isGinx() && workOfKey(other.parameters) <= workOfKey(*key) &&
                   worthwhile * other.noise <= noise;
          }))
        rotations.push_back({*key, noise});
    }
}

std::vector<RingOffers::Trace>
RingOffers::traces(int limbCount, const std::function<Variance(Trace)> &noiseOf) const {
  std::vector<Trace> found;
  for (int levels = 1; levels <= 2 * maxRingLevels; ++levels)
    found.push_back(
        {quietestGadget(levels, gadgetBits, [&](Gadget gadget) { return noiseOf({gadget}); })});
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

/// Its base changes only the rounding and the size, so it grows while that pays and the key fits.
std::optional<Gadget> RingOffers::lookupGadget(const SecretParameters &small, int levels) const {
  std::optional<Gadget> best;
  Variance least;
  for (Gadget next{2, levels};
       next.baseLog <= std::min(small.log2Modulus / levels, maxLookupBaseLog) &&
       keySwitchMemoryBytes(secret, small, next, KeySwitchKind::Lookup) <=
           (best ? lookupBytes : leastLookupBytes);
       ++next.baseLog) {
    Variance noise = keySwitchNoise(secret, small, next, KeySwitchKind::Lookup).total();
    if (best && noise > worthwhile * least)
      break;
    best = next;
    least = noise;
  }
  return best;
}

const std::vector<RingOffers::SmallKey> &RingOffers::smallKeys(KeySwitchKind kind, int dimension) {
  knownSmallKeys[size_t(kind)].resize(maxSmallDimension + 1);
  std::optional<std::vector<SmallKey>> &known = knownSmallKeys[size_t(kind)][dimension];
  if (known)
    return *known;
  std::vector<SmallKey> &front = known.emplace();
  int degree = std::gcd(dimension, mostSmallDegree);
  for (int halfWords = 1; halfWords <= 2 * maxKeySwitchLevels; ++halfWords)
    for (int bits : {16, 32}) {
      int levels = halfWords * 16 / bits;
      std::optional<SecretParameters> small =
          secureSecret(dimension / degree, degree, bits, distribution);
      if (!small || levels * bits != halfWords * 16 || levels > maxKeySwitchLevels)
        continue;
      auto noiseOf = [&](Gadget gadget) {
        return keySwitchNoise(secret, *small, gadget, kind).total();
      };
      std::optional<Gadget> gadget = kind == KeySwitchKind::Lookup
                                         ? lookupGadget(*small, levels)
                                         : quietestGadget(levels, bits, noiseOf);
      if (gadget && (front.empty() || noiseOf(*gadget) < front.back().noise))
        front.push_back({*small, *gadget, kind, noiseOf(*gadget)});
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
  Gadget plainProductGadget{productBaseLog, gadgetBits / productBaseLog};
  key.gadget = key.conversion = plainProductGadget;
  key.schemeSwitch = quietestGadget(5, gadgetBits, [&](Gadget trial) {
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
    key.*part = quietestGadget(levels, gadgetBits, [&](Gadget trial) {
      key.*part = trial;
      return conversionNoise(secret, key);
    });
  };
  std::vector<GgswParameters> front;
  auto adopt = [&](Trace trace) {
    if (kind == GgswKind::Trace)
      key.schemeSwitch = {gadgetBits / maxRingLevels, maxRingLevels};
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
  RotationNoise each = rotation
                           ? rotationNoise(anySmallSecret(dimension), secret, rotation->parameters)
                           : RotationNoise();
  auto noiseOf = [&](Gadget gadget) {
    key.gadget = gadget;
    // The levels lie side by side in one rotation, so its correlated part is the same in all.
    CmuxNoise cmux = cmuxNoise(
        secret, key, rows,
        {gadget.levels * each.total(), each.total() + (gadget.levels - 1) * each.correlated});
    return ProductNoise{cmux.total(), cmux.tail};
  };
  int most =
      rotation && rotation->parameters.usesAutomorphisms() ? maxAutomorphismStride : maxGgswLevels;
  if (ggswGadget.levels > 0) {
    if (ProductNoise noise = noiseOf(ggswGadget); ggswGadget.levels <= most)
      offers.push_back({key, rotation, noise});
    return;
  }
  for (int levels = 1; levels <= most; ++levels) {
    ProductNoise noise = noiseOf(
        quietestGadget(levels, gadgetBits, [&](Gadget trial) { return noiseOf(trial).variance; }));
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
        (&rotation - 1)->parameters.mask == rotation.parameters.mask &&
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
