#include "compiler/Planner/ParameterSearch.h"

#include "runtime/model/FileSize.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"

#include <limits>

namespace lutc {
namespace {

constexpr int minSmallDimension = 512, maxSmallDimension = 1400, dimensionStep = 4;
constexpr int minRingDimension = 1024;
constexpr int maxRingLevels = 6, maxKeySwitchLevels = 16, maxRingBaseLog = 26;
/// A gadget finer than a double's precision gains nothing.
constexpr int maxRingGadgetBits = 52;
/// More than the header and checksums of any evaluation key file.
constexpr uint64_t fileOverheadBound = 4096;
/// So that time alone does not settle a tie: one gigabyte counts as ten microseconds.
constexpr double secondsPerKeyByte = 1e-14;
/// The share of the failure budget that a composable interface leaves for programs to come.
constexpr double log2Reserve = 2;
constexpr double infinity = std::numeric_limits<double>::infinity();

std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus) {
  auto sigma = secureLog2Sigma(Distribution::Binary, rank * degree, log2Modulus);
  if (!sigma)
    return std::nullopt;
  return SecretParameters{rank, degree, Distribution::Binary, log2Modulus, *sigma};
}

/// Of a small secret, in the widest words.
double freshVariance(int dimension) {
  static const std::vector<double> variances = [] {
    std::vector<double> all(maxSmallDimension + 1);
    for (int n = minSmallDimension; n <= maxSmallDimension; ++n)
      all[n] = secureSecret(n, 1, 32)->variance().value;
    return all;
  }();
  return variances[dimension];
}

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

/// How many standard deviations a margin needs, for each rounding to fail so seldom.
double deviationsFor(double log2Chance) {
  double low = 0, high = 2 + 2 * std::sqrt(-log2Chance);
  for (int step = 0; step < 40; ++step) {
    double middle = (low + high) / 2;
    (log2Failure(middle, {1}) > log2Chance ? low : high) = middle;
  }
  return high;
}

} // namespace

Technique techniqueOf(PackingKind kind) {
  return kind == PackingKind::Trace ? Technique::PackTrace : Technique::PackBaseAware;
}

std::vector<PackingKind> allowedPackings(const PlanOptions &options) {
  std::vector<PackingKind> allowed;
  for (PackingKind kind : {PackingKind::Trace, PackingKind::BaseAware}) {
    if (options.use.contains(techniqueOf(kind)))
      return {kind};
    if (!options.avoid.contains(techniqueOf(kind)))
      allowed.push_back(kind);
  }
  return allowed;
}

/// A small secret, and a key switch to it.
struct ParameterSearch::SmallKey {
  SecretParameters secret;
  Gadget gadget;
  /// With the modulus switch that follows.
  Variance noise;
};

struct ParameterSearch::Ring {
  struct Rotation {
    RotationParameters parameters;
    /// For each coefficient of the small secret.
    Variance noise;
  };

  struct Packing {
    PackingParameters parameters;
    Variance noise;
  };

  SecretParameters secret;
  RingBackend backend;
  std::vector<Rotation> rotations;
  std::map<int, std::vector<SmallKey>> smallKeys;
  std::map<std::pair<PackingKind, int>, std::vector<Packing>> packings;

  Ring(const SecretParameters &secret, RingBackend backend) : secret(secret), backend(backend) {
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

  /// Those of one dimension that no key switch beats in both size and noise, smallest first.
  const std::vector<SmallKey> &smallKeysOf(int dimension) {
    auto [place, isNew] = smallKeys.try_emplace(dimension);
    std::vector<SmallKey> &front = place->second;
    for (int halfWords = 1; isNew && halfWords <= 2 * maxKeySwitchLevels; ++halfWords)
      for (int bits : {16, 32}) {
        int levels = halfWords * 16 / bits;
        std::optional<SecretParameters> small = secureSecret(dimension, 1, bits);
        if (!small || levels * bits != halfWords * 16 || levels > maxKeySwitchLevels)
          continue;
        auto noiseOf = [&](Gadget gadget) {
          return keySwitchNoise(secret, *small, gadget).total();
        };
        Gadget gadget = quietestGadget(levels, bits, noiseOf);
        Variance noise = noiseOf(gadget) + modulusSwitchNoise(*small, secret.degree);
        if (front.empty() || noise < front.back().noise)
          front.push_back({*small, gadget, noise});
      }
    return front;
  }

  /// Cheapest first.
  const std::vector<Packing> &packingsOf(PackingKind kind, int boxes) {
    auto [place, isNew] = packings.try_emplace({kind, boxes});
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
};

/// One search: every ring and rotation gadget, and for each the small secrets in turn.
class ParameterSearch::Fitting {
public:
  Fitting(ParameterSearch &search, const Demand &demand, const Workload &work)
      : search(search), options(search.options), demand(demand), work(work),
        deviations(deviationsFor(options.log2Failure - (options.composable ? log2Reserve : 0) -
                                 std::log2(demand.rotations() + demand.results.count))) {}

  std::optional<FittedKeys> run() {
    for (Ring &ring : search.rings) {
      if (demand.rotations() == 0)
        tryWithoutKeys(ring);
      else if (ring.secret.degree >= 8 * demand.boxes)
        for (const Ring::Rotation &rotation : ring.rotations)
          tryRotation(ring, rotation);
    }
    return std::move(best);
  }

private:
  struct KeySet {
    const SmallKey *small = nullptr;
    double score = infinity;
  };

  double scoreOf(double seconds, uint64_t bytes) const {
    return search.objective == Objective::Time ? seconds + secondsPerKeyByte * bytes : bytes;
  }

  /// The variance that these roundings leave for the key switch and the modulus switch.
  double roomOf(const Roundings &roundings, int boxes, const Ring &ring, Variance unit) const {
    if (roundings.count == 0)
      return infinity;
    double margin = std::max(0.25 / boxes - 0.5 * demand.tapOffset / ring.secret.degree, 0.0);
    return std::pow(margin / deviations, 2) - roundings.noise * unit.value;
  }

  double rotationScore(const Ring &ring, const Ring::Rotation &rotation, int set,
                       int dimension) const {
    return scoreOf(rotationSeconds(options.costs, work.rotations[set], dimension, ring.secret,
                                   rotation.parameters),
                   rotationBodyBytes({.rank = dimension}, ring.secret, rotation.parameters));
  }

  /// The cheapest key switch that leaves at most `room`, and what it and the rotation then cost.
  KeySet keySetOf(Ring &ring, const Ring::Rotation &rotation, int set, int dimension, double room) {
    // No gadget is quieter than one key entry for each coefficient. This spares making most fronts.
    if (ring.secret.dimension() * freshVariance(dimension) > room)
      return {};
    for (const SmallKey &small : ring.smallKeysOf(dimension))
      if (small.noise.value <= room)
        return {&small, rotationScore(ring, rotation, set, dimension) +
                            scoreOf(keySwitchSeconds(options.costs, work.keySwitches[set],
                                                     ring.secret, small.secret, small.gadget),
                                    keySwitchBodyBytes(ring.secret, small.secret, small.gadget))};
    return {};
  }

  void tryWithoutKeys(const Ring &ring) {
    Variance unit = (1 / freshNoiseBound) * ring.secret.variance();
    if (roomOf(demand.results, demand.boxes, ring, unit) > 0)
      consider({.secrets = {ring.secret}}, unit);
  }

  void tryRotation(Ring &ring, const Ring::Rotation &rotation) {
    // What the first key set must cost less than. The other keys cost about the same for every
    // dimension, so once one has been completed, only that set is compared.
    double bar = infinity;
    if (best)
      bar = best->score -
            (demand.narrow.count > 0 ? rotationScore(ring, rotation, 1, minSmallDimension) : 0);
    for (int dimension = minSmallDimension; dimension <= maxSmallDimension;
         dimension += dimensionStep) {
      Variance unit = dimension * rotation.noise;
      double room = std::min(roomOf(demand.standard, demand.boxes, ring, unit),
                             roomOf(demand.fullDomain, 2 * demand.boxes, ring, unit));
      // All of these only grow with the dimension.
      if (rotationScore(ring, rotation, 0, dimension) >= bar ||
          rotationBodyBytes({.rank = dimension}, ring.secret, rotation.parameters) >
              options.maxKeyBytes ||
          room < modulusSwitchNoise({.rank = dimension, .log2Modulus = 32}, ring.secret.degree)
                     .value ||
          roomOf(demand.results, demand.boxes, ring, unit) < 0)
        return;
      KeySet main = keySetOf(ring, rotation, 0, dimension, room);
      if (main.score >= bar)
        continue;
      complete(ring, rotation, *main.small, unit);
      bar = main.score;
    }
  }

  /// Adds the second key set and the packing key, where the demand needs them.
  void complete(Ring &ring, const Ring::Rotation &rotation, const SmallKey &main, Variance unit) {
    KeyParameters keys{.secrets = {ring.secret}};
    auto addKeySet = [&](const SmallKey &small) {
      int secret = keys.secrets.size();
      keys.secrets.push_back(small.secret);
      keys.keySwitches.push_back({0, secret, small.gadget});
      keys.rotations.push_back(rotation.parameters);
      keys.rotations.back().from = secret;
    };
    addKeySet(main);

    if (demand.narrow.count > 0) {
      KeySet narrow;
      double room = roomOf(demand.narrow, demand.narrowBoxes, ring, unit);
      for (int dimension = minSmallDimension;
           dimension <= main.secret.dimension() &&
           rotationScore(ring, rotation, 1, dimension) < narrow.score;
           dimension += dimensionStep)
        if (KeySet trial = keySetOf(ring, rotation, 1, dimension, room); trial.score < narrow.score)
          narrow = trial;
      if (!narrow.small)
        return;
      addKeySet(*narrow.small);
    }
    if (!demand.packs)
      return consider(keys, unit);
    for (PackingKind kind : search.packingKinds) {
      const auto &packings = ring.packingsOf(kind, demand.boxes);
      auto quiet = std::ranges::find_if(packings, [&](const Ring::Packing &packing) {
        return packing.noise <= packingNoiseBound * unit;
      });
      if (quiet == packings.end())
        continue;
      keys.packings = {quiet->parameters};
      consider(keys, unit);
    }
  }

  void consider(const KeyParameters &keys, Variance unit) {
    uint64_t bytes = evaluationKeyBodyBytes(keys);
    double seconds = totalSeconds(options.costs, work, keys, demand.boxes);
    double score = scoreOf(seconds, bytes);
    if ((best && score >= best->score) || (bytes + fileOverheadBound > options.maxKeyBytes &&
                                           evalKeyFileBytes(keys) > options.maxKeyBytes))
      return;
    best = {keys, unit, seconds, score};
  }

  ParameterSearch &search;
  const PlanOptions &options;
  const Demand &demand;
  const Workload &work;
  const double deviations;
  std::optional<FittedKeys> best;
};

ParameterSearch::ParameterSearch(const PlanOptions &options, Objective objective)
    : options(options), objective(objective), packingKinds(allowedPackings(options)) {
  bool usesFftw = options.use.contains(Technique::Fftw) || options.avoid.contains(Technique::Fft);
  for (int degree = minRingDegree; degree <= maxRingDegree; degree *= 2)
    // Past 4096 in all, noise is already at its floor and only a longer polynomial helps.
    for (int rank = 1; rank <= 8 && (rank == 1 || rank * degree <= 4096); ++rank)
      if (rank * degree >= minRingDimension)
        rings.emplace_back(*secureSecret(rank, degree, 64),
                           usesFftw ? RingBackend::Fftw : RingBackend::Fft);
}

ParameterSearch::~ParameterSearch() = default;

std::optional<FittedKeys> ParameterSearch::fit(const Demand &demand, const Workload &work) {
  return Fitting(*this, demand, work).run();
}

} // namespace lutc
