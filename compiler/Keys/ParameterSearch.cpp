#include "compiler/Keys/ParameterSearch.h"

#include "compiler/Keys/ExtraKeys.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/PublicKey.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <limits>

namespace lutc {
namespace {

constexpr int dimensionStep = 4;
constexpr size_t dimensionCount = (maxSmallDimension - minSmallDimension) / dimensionStep + 1;
constexpr size_t maxLiftKeys = 3;
/// The noise of a circuit bootstrap is taken at the first of these that its secret is within.
constexpr int bitDimensionBounds[] = {704, 832, maxSmallDimension};
/// More than the header and checksums of any evaluation key file.
constexpr uint64_t fileOverheadBound = 4096;
/// So that time alone does not settle a tie: one gigabyte counts as a millisecond.
constexpr double secondsPerKeyByte = 1e-12;
/// About what the lookups' keys under one ring take to search, in the planner's steps.
constexpr size_t stepsPerTrial = 400;
/// Likewise for the key of one quietness.
constexpr size_t stepsPerLiftKey = 60;
/// What a fit with CMUXes takes beyond those.
constexpr size_t cmuxFitSteps = 100'000;
/// Many GGSW keys differ little in cost, so one is tried only if it might gain this share, and
/// leaves at most this share of the noise.
constexpr double leastGain = 0.01, worthwhileShare = 0.8;
/// A reserve leaves enough of the failure budget for programs to come that are so many
/// times as long, or have so many roundings.
constexpr double log2Reserve = 2, log2ReservedRoundings = 20;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The first dimension from `least` on whose fresh noise, in the widest words, is at most `limit`.
int firstQuietDimension(Distribution distribution, int least, double limit) {
  auto variancesOf = [](Distribution each) {
    std::vector<double> all;
    for (int n = minSmallDimension; n <= maxSmallDimension; n += dimensionStep)
      all.push_back(secureSecret(n, 1, 32, each)->variance().value);
    return all;
  };
  static const std::array known{
      variancesOf(Distribution::Binary), variancesOf(Distribution::Ternary),
      variancesOf(Distribution::Uniform5), variancesOf(Distribution::Gaussian)};
  const std::vector<double> &variances = known[size_t(distribution)];
  auto steps = std::ranges::lower_bound(variances, limit, std::greater()) - variances.begin();
  return std::max(least, minSmallDimension + dimensionStep * int(steps));
}

/// All that a fit depends on.
std::vector<double> figuresOf(const Demand &demand, const Workload &work) {
  std::vector<double> figures;
  auto add = [&](auto... numbers) { (figures.push_back(double(numbers)), ...); };
  auto addLoad = [&](const KeyLoad &load) {
    add(load.count, load.repeats, load.total);
    if (load.count > 0)
      figures.insert(figures.end(), load.passes.begin(), load.passes.end());
  };
  for (Roundings Demand::*each : Demand::allRoundings)
    add((demand.*each).count, (demand.*each).noise, (demand.*each).tail);
  add(demand.boxes, demand.narrowBoxes, demand.splitBoxes, demand.keptRoom, demand.log2Share,
      demand.packs, demand.sharedPicks, demand.unpacksBits, demand.cmuxNoise, demand.leastDegree,
      demand.tapOffset, demand.freshNoise, demand.inputPhases, demand.ckksDegree,
      demand.productBits, demand.productPairs, demand.productNoise, demand.hasReserve,
      demand.secret, demand.inputGadget.baseLog, demand.inputGadget.levels, demand.unit.value,
      demand.tailUnit.value);
  add(work.products, work.merges, work.packings, work.packedEntries, work.terms, work.taps,
      work.outputs, work.batches, work.inputs, work.ggsws, work.givenGgsws, work.cmuxes,
      work.leaves, work.coefficients);
  using Totals = std::array<double, sizeof work.totals / sizeof(double)>;
  std::ranges::for_each(std::bit_cast<Totals>(work.totals), add);
  std::ranges::for_each(work.rotations, addLoad);
  std::ranges::for_each(work.keySwitches, addLoad);
  addLoad(work.sharedPicks);
  for (const auto &[quietness, load] : work.lifts) {
    add(quietness);
    addLoad(load);
  }
  return figures;
}

} // namespace

double log2ChanceOfRounding(const PlanOptions &options, const Demand &demand) {
  double roundings = std::log2(std::max(demand.rotations() + demand.results.count, 1.0));
  if (demand.hasReserve)
    roundings = std::max(roundings + log2Reserve, log2ReservedRoundings);
  return options.log2Failure + demand.log2Share - (demand.hasHiddenTails() ? log2ChernoffLoss : 0) -
         roundings;
}

Variance inputNoiseOf(const Demand &demand, const SecretParameters &ring, bool hasPublicKey) {
  return std::max(inputNoiseBound(ring, hasPublicKey, demand.inputPhases),
                  demand.ckksDegree > 0 ? importNoise(ring, demand.ckksDegree) : Variance());
}

/// One search: every ring, GGSW key and rotation gadget, and for each the small secrets in turn.
class ParameterSearch::Fitting {
public:
  Fitting(ParameterSearch &search, const Demand &demand, const Workload &work)
      : search(search), options(search.options), demand(demand), work(work),
        log2Chance(log2ChanceOfRounding(options, demand)), deviations(deviationsFor(log2Chance)),
        maxBytes(options.maxKeyBytes - std::min(search.handover.bytes, options.maxKeyBytes)),
        packingKinds(options.packingKinds()), keySwitchKinds(options.keySwitchKinds()) {}

  std::optional<FittedKeys> run() {
    for (RingOffers &each : search.ringsFor(demand)) {
      ring = &each;
      if (ring->rotations.empty() || ring->secret.degree < demand.leastDegree ||
          (demand.lookups() > 0 && ring->secret.degree < 8 * demand.boxes) ||
          (demand.needsBinaryRing() && ring->secret.distribution != Distribution::Binary))
        continue;
      rotationScores.assign(ring->rotations.size() * keyRoles.size(), {});
      llvm::for_each(keySwitchScores, [](auto &scores) { scores.clear(); });
      maskStep = ring->rotations[0].parameters.maskStep();
      leastSwitchNoise =
          modulusSwitchNoise({.rank = 1, .distribution = ring->distribution}, ring->secret.degree)
              .value;
      freshUnit = (1 / demand.freshNoise) * inputNoiseOf(demand, ring->secret, options.publicKey);
      freshUnit = std::max(freshUnit, demand.unit);
      if (demand.cmuxNoise == 0) {
        bits = {.tailUnit = demand.tailUnit};
        tryLookups();
        continue;
      }
      leastLookupScore = lookupsWithoutCmuxes();
      if (leastLookupScore == infinity)
        continue;
      if (demand.circuitBootstraps() == 0 && !demand.unpacksBits) {
        tryGgswKeys(GgswKind::Given);
      } else {
        for (GgswKind kind : options.ggswKinds())
          tryGgswKeys(kind);
      }
    }
    return std::move(best);
  }

private:
  using Rotation = RingOffers::Rotation;

  struct Offer {
    const RingOffers::SmallKey *small = nullptr;
    const Rotation *rotation = nullptr;
    double score = infinity;
  };

  /// The variance that some roundings leave for the key switch and the modulus switch.
  struct Allowance {
    Room room{{infinity}};
    double noise = 0;

    double at(Variance unit) const { return room.beside(noise * unit); }
  };

  /// The GGSW key that is being tried, if any.
  struct Bits {
    const RingOffers::Ggsw *key = nullptr;
    int leastDimension = 0, mostDimension = 0;
    Variance leastUnit, tailUnit;
    Allowance parities, splits;
    /// At least what the key and its circuit bootstraps cost.
    double score = 0;
  };

  double scoreOf(double seconds, uint64_t bytes) const {
    return search.objective == Objective::Time ? seconds + secondsPerKeyByte * bytes : bytes;
  }

  static bool passes(Variance unit, Variance settled) {
    return settled.value > 0 && unit > settled;
  }

  bool canWin(double score) const { return !best || score < best->score; }
  bool bitsCanWin(double score) const {
    return score < infinity && canWin((score + leastLookupScore) * (1 + leastGain));
  }

  Allowance allowanceOf(const Roundings &roundings, int boxes, int tapOffset = 0) const {
    if (roundings.count == 0)
      return {};
    double margin = std::max(0.25 / boxes - 0.5 * tapOffset / ring->secret.degree, 0.0);
    Allowance gaussian{{{std::pow(margin / deviations, 2)}}, roundings.noise};
    Variance tail = roundings.tail * bits.tailUnit;
    if (tail.value == 0 || gaussian.at(bits.leastUnit) <= 0)
      return gaussian;
    return {roomBeside({roundings.noise * bits.leastUnit, tail}, margin, log2Chance),
            roundings.noise};
  }

  /// The search asks for the same few again and again.
  double rotationScore(const Rotation &rotation, KeyRole role, int dimension) {
    size_t position = (&rotation - ring->rotations.data()) * keyRoles.size() + role;
    std::vector<double> &scores = rotationScores[position];
    scores.resize(dimensionCount, -1);
    double &score = scores[(dimension - minSmallDimension) / dimensionStep];
    return score >= 0
               ? score
               : score = scoreOf(
                     rotationSeconds(options.costs, work.rotations[role], dimension, ring->secret,
                                     rotation.parameters),
                     rotationBodyBytes({.rank = dimension}, ring->secret, rotation.parameters));
  }

  bool fitsLimit(const Rotation &rotation, int dimension, uint64_t beside = 0) const {
    return rotationBodyBytes({.rank = dimension}, ring->secret, rotation.parameters) + beside <=
           maxBytes;
  }

  /// At least what the modulus switch adds.
  double switchNoise(int dimension, int stride) const {
    int step = std::max(stride, maskStep);
    return double(dimension) * step * step * leastSwitchNoise;
  }

  /// No gadget is quieter than one key entry for each coefficient, which rules out most dimensions.
  int firstDimension(int least, double room) const {
    return firstQuietDimension(ring->distribution, least, room / ring->secret.dimension());
  }

  /// The cheapest key switch that leaves at most `room`, and what it and the rotation then cost.
  Offer keySetOf(const Rotation &rotation, KeyRole role, int dimension, double room,
                 int stride = 1) {
    const SecretParameters &large = ring->secret;
    double left = room - switchNoise(dimension, stride);
    int degree = switchedDegree(rotation.parameters, large.degree, stride);
    Offer cheapest{.rotation = &rotation};
    for (KeySwitchKind kind : keySwitchKinds) {
      const auto &front = ring->smallKeys(kind, dimension);
      auto small = std::ranges::find_if(front, [&](const RingOffers::SmallKey &each) {
        return each.noise.value <= left &&
               (each.noise + modulusSwitchNoise(each.secret, degree)).value <= room;
      });
      if (small == front.end())
        continue;
      uint64_t bytes = keySwitchBodyBytes(large, small->secret, small->gadget, kind);
      auto [known, isNew] = keySwitchScores[role].try_emplace(&*small);
      if (isNew)
        known->second = scoreOf(keySwitchSeconds(options.costs, work.keySwitches[role], large,
                                                 small->secret, small->gadget, kind),
                                bytes);
      double score = known->second;
      if (score < cheapest.score && fitsLimit(rotation, dimension, bytes + fileOverheadBound))
        cheapest = {&*small, &rotation, score};
    }
    if (cheapest.small)
      cheapest.score += rotationScore(rotation, role, dimension);
    return cheapest;
  }

  /// For a key set whose room does not depend on its own dimension.
  Offer cheapestKeySet(const Rotation &rotation, KeyRole role, int least, int most, double room,
                       int stride = 1) {
    Offer cheapest;
    for (int dimension = firstDimension(least, room);
         dimension <= most && fitsLimit(rotation, dimension) &&
         switchNoise(dimension, stride) < room &&
         rotationScore(rotation, role, dimension) < cheapest.score;
         dimension += dimensionStep)
      if (Offer trial = keySetOf(rotation, role, dimension, room, stride);
          trial.score < cheapest.score)
        cheapest = trial;
    return cheapest;
  }

  Offer bitKeySet(Variance unit) {
    return cheapestKeySet(*bits.key->rotation, CircuitBootstraps, bits.leastDimension,
                          bits.mostDimension,
                          std::min(bits.parities.at(unit), bits.splits.at(unit)),
                          int(std::bit_ceil(unsigned(bits.key->parameters.gadget.levels))));
  }

  /// At least what sums and lookups cost, however quiet the CMUXes are.
  double lookupsWithoutCmuxes() {
    bits = {};
    double total = scoreOf(linearSeconds(options.costs, work, ring->secret), 0);
    auto addKeySet = [&](KeyRole role, const Allowance &allowance) {
      double least = infinity;
      for (const Rotation &rotation : ring->rotations)
        if (double floor = rotationScore(rotation, role, minSmallDimension);
            floor < least && canWin(total + floor))
          least =
              std::min(least, cheapestKeySet(rotation, role, minSmallDimension, maxSmallDimension,
                                             allowance.at(minSmallDimension * rotation.noise))
                                  .score);
      total += least;
    };
    if (demand.lookups() > 0)
      addKeySet(Lookups, allowanceOf(demand.standard, demand.boxes, demand.tapOffset));
    if (demand.narrow.count > 0)
      addKeySet(NarrowLookups, allowanceOf(demand.narrow, demand.narrowBoxes, demand.tapOffset));
    return total;
  }

  double scoreOf(const GgswParameters &key) const {
    return scoreOf(ggswSeconds(options.costs, work, ring->secret, key),
                   conversionBodyBytes(ring->secret, key));
  }

  /// The cheapest first, and each only if it is clearly quieter than those before.
  void tryGgswKeysOfInputs(GgswKind kind) {
    if (!bitsCanWin(0))
      return;
    std::vector<std::pair<double, const RingOffers::Ggsw *>> keys;
    for (const RingOffers::Ggsw &key : ring->ggsws(kind, 0))
      if (conversionBodyBytes(ring->secret, key.parameters) <= maxBytes)
        keys.emplace_back(scoreOf(key.parameters), &key);
    llvm::stable_sort(keys, llvm::less_first());
    Variance quietest{infinity};
    for (auto [score, key] : keys)
      if (bitsCanWin(score) && key->noise.variance < worthwhileShare * quietest) {
        quietest = key->noise.variance;
        tryGgswKey({key});
      }
  }

  void tryGgswKeys(GgswKind kind) {
    if (demand.circuitBootstraps() == 0)
      return tryGgswKeysOfInputs(kind);
    int least = minSmallDimension;
    double widest = std::pow(0.25 / std::max(demand.splitBoxes, 1) / deviations, 2);
    for (int most : bitDimensionBounds) {
      if (switchNoise(least, 1) > widest ||
          llvm::none_of(ring->rotations, [&](const Rotation &rotation) {
            return bitsCanWin(rotationScore(rotation, CircuitBootstraps, least));
          }))
        return;
      for (const RingOffers::Ggsw &key : ring->ggsws(kind, most))
        tryGgswKey({&key, least, most});
      least = most + dimensionStep;
    }
  }

  void tryGgswKey(const Bits &given) {
    bits = given;
    const auto &[parameters, rotation, noise] = *bits.key;
    if (conversionBodyBytes(ring->secret, parameters) > maxBytes)
      return;
    bits.leastUnit = (1 / demand.cmuxNoise) * noise.variance;
    bits.tailUnit = std::max((1 / demand.cmuxNoise) * noise.tail, demand.tailUnit);
    if (passes(bits.leastUnit, demand.unit) || passes(bits.tailUnit, demand.tailUnit))
      return;
    if (demand.results.noise * bits.leastUnit.value > std::pow(0.25 / demand.boxes / deviations, 2))
      return;
    bits.score = scoreOf(parameters);
    if (rotation) {
      if (!bitsCanWin(bits.score +
                      rotationScore(*rotation, CircuitBootstraps, bits.leastDimension)))
        return;
      bits.parities = allowanceOf(demand.parities, 1);
      bits.splits = allowanceOf(demand.splits, demand.splitBoxes);
      bits.score += bitKeySet(bits.leastUnit).score;
    }
    if (bitsCanWin(bits.score))
      tryLookups();
  }

  void tryLookups() {
    search.spent += stepsPerTrial;
    results = allowanceOf(demand.results, demand.boxes);
    if (demand.lookups() == 0) {
      Variance unit = std::max(freshUnit, bits.leastUnit);
      // With nothing else to hold the unit down, products may have all the room there is.
      if (demand.productPairs > 0 && !bits.key && demand.unit.value == 0)
        unit = std::max(unit, Variance{0.99 * results.room.alone.value / results.noise});
      if (results.at(unit) > 0 && !passes(unit, demand.unit))
        complete(bareKeys(unit));
      return;
    }
    standard = allowanceOf(demand.standard, demand.boxes, demand.tapOffset);
    standard.room.alone = (1 - demand.keptRoom) * standard.room.alone;
    fullDomain = allowanceOf(demand.fullDomain, 2 * demand.boxes, demand.tapOffset);
    narrow = allowanceOf(demand.narrow, demand.narrowBoxes, demand.tapOffset);
    if (demand.productPairs > 0) {
      if (standard.at(freshUnit) <= 0)
        return;
      search.spent += stepsPerTrial;
      const auto &products = ring->products(demand.productBits, demand.productPairs);
      Variance least = std::ranges::min(products, {}, &RingOffers::Product::noise).noise;
      freshUnit = std::max(freshUnit, (1 + 1e-9) / demand.productNoise * least);
    }
    if (standard.at(freshUnit) <= 0)
      return;
    if (!work.lifts.empty()) {
      search.spent += stepsPerLiftKey * work.lifts.size();
      leastLiftScore = leastLiftSeconds(options.costs, *ring, work,
                                        {standard.room.alone.value / standard.noise}, maxBytes);
      if (leastLiftScore == infinity)
        return;
      leastLiftScore = scoreOf(leastLiftScore, 0);
      liftUnit = leastLiftUnit(*ring, work);
    }
    for (const Rotation &rotation : ring->rotations)
      tryRotation(rotation);
  }

  FittedKeys bareKeys(Variance unit) const {
    return {.keys = {.secrets = {ring->secret}},
            .roles = {.phaseBits = int(std::bit_width(unsigned(demand.boxes)))},
            .unit = unit};
  }

  static void add(FittedKeys &fitted, KeyRole role, const Offer &set) {
    KeyParameters &keys = fitted.keys;
    fitted.roles.sets[role] = {int(keys.keySwitches.size()), int(keys.rotations.size())};
    int secret = int(keys.secrets.size());
    keys.secrets.push_back(set.small->secret);
    keys.keySwitches.push_back({0, secret, set.small->gadget, set.small->kind});
    keys.rotations.push_back(set.rotation->parameters);
    keys.rotations.back().from = secret;
  }

  void tryRotation(const Rotation &rotation) {
    // What the first key set must cost less than. The other keys cost about the same for every
    // dimension, so once one has been completed, only that set is compared.
    double bar = infinity;
    if (best)
      bar =
          best->score - bits.score - leastLiftScore -
          (demand.narrow.count > 0 ? rotationScore(rotation, NarrowLookups, minSmallDimension) : 0);
    auto unitAt = [&](int dimension) {
      return std::max({dimension * std::max(rotation.noise, liftUnit), bits.leastUnit, freshUnit});
    };
    auto roomAt = [&](Variance unit) { return std::min(standard.at(unit), fullDomain.at(unit)); };
    if (rotationScore(rotation, Lookups, minSmallDimension) >= bar)
      return;
    for (int dimension = firstDimension(minSmallDimension, roomAt(unitAt(minSmallDimension)));
         dimension <= maxSmallDimension; dimension += dimensionStep) {
      Variance unit = unitAt(dimension);
      double room = roomAt(unit);
      // All of these only grow with the dimension.
      if (rotationScore(rotation, Lookups, dimension) >= bar || !fitsLimit(rotation, dimension) ||
          room < switchNoise(dimension, 1) || results.at(unit) < 0 || passes(unit, demand.unit))
        return;
      Offer main = keySetOf(rotation, Lookups, dimension, room);
      if (main.score >= bar)
        continue;
      bar = main.score;
      FittedKeys fitted = bareKeys(unit);
      add(fitted, Lookups, main);
      if (demand.narrow.count > 0) {
        Offer second =
            cheapestKeySet(rotation, NarrowLookups, minSmallDimension, dimension, narrow.at(unit));
        if (!second.small)
          continue;
        add(fitted, NarrowLookups, second);
      }
      complete(std::move(fitted));
    }
  }

  bool addProductKey(FittedKeys &fitted) {
    const auto &products = ring->products(demand.productBits, demand.productPairs);
    auto quiet = std::ranges::find_if(products, [&](const RingOffers::Product &product) {
      return product.noise <= demand.productNoise * fitted.unit;
    });
    if (quiet == products.end())
      return false;
    fitted.roles.products = int(fitted.keys.ggsws.size());
    fitted.keys.ggsws.push_back(quiet->parameters);
    return true;
  }

  /// Adds the keys for GGSW bits, products and packing, where the demand needs them.
  void complete(FittedKeys fitted) {
    if (bits.key) {
      fitted.keys.ggsws = {bits.key->parameters};
      fitted.roles.bits = 0;
    }
    if (demand.circuitBootstraps() > 0) {
      Offer set = bitKeySet(fitted.unit);
      if (!set.small)
        return;
      add(fitted, CircuitBootstraps, set);
    }
    if (demand.productPairs > 0 && !addProductKey(fitted))
      return;
    if (!demand.packs)
      return consider(fitted);
    for (PackingKind kind : packingKinds) {
      const auto &packings = ring->packings(kind, demand.boxes);
      auto quiet = std::ranges::find_if(packings, [&](const RingOffers::Packing &packing) {
        return packing.noise <= packingNoiseBound * fitted.unit;
      });
      if (quiet == packings.end())
        continue;
      fitted.keys.packings = {quiet->parameters};
      fitted.roles.packing = 0;
      consider(fitted);
    }
  }

  void consider(const FittedKeys &keys) {
    auto score = [&](double seconds, uint64_t bytes) { return scoreOf(seconds, bytes); };
    // Fewer keys are slower, but smaller.
    for (size_t limit = work.lifts.empty() ? 1 : maxLiftKeys; limit > 0; --limit) {
      FittedKeys fitted = keys;
      search.spent += stepsPerLiftKey * work.lifts.size();
      if (demand.sharedPicks != SharedPicks::None) {
        search.spent += stepsPerTrial;
        if (!addPickKey(fitted, work, *ring, demand.sharedPicks, options.costs, score))
          return;
      }
      if ((!work.lifts.empty() && !addLiftKeys(fitted, work, *ring, options.costs, score, limit)) ||
          keepIfBest(std::move(fitted)))
        return;
    }
  }

  /// Returns whether the keys are within the limit on their size.
  bool keepIfBest(FittedKeys fitted) {
    fitted.keys.hasPublicKey = options.publicKey;
    uint64_t bytes = evaluationKeyBodyBytes(fitted.keys);
    if (bytes > maxBytes ||
        (bytes + fileOverheadBound > maxBytes && evalKeyFileBytes(fitted.keys) > maxBytes))
      return false;
    fitted.tailUnit = bits.tailUnit;
    fitted.seconds = totalSeconds(options.costs, work, fitted.keys, fitted.roles);
    fitted.score = scoreOf(fitted.seconds, bytes);
    if (canWin(fitted.score))
      best = std::move(fitted);
    return true;
  }

  ParameterSearch &search;
  const PlanOptions &options;
  const Demand &demand;
  const Workload &work;
  /// Of each rounding.
  const double log2Chance, deviations;
  /// What the key for handing results over leaves of the limit.
  const uint64_t maxBytes;
  const std::vector<PackingKind> packingKinds;
  const std::vector<KeySwitchKind> keySwitchKinds;

  RingOffers *ring = nullptr;
  /// By rotation and role, and then by dimension; negative until it is known.
  std::vector<std::vector<double>> rotationScores;
  std::array<llvm::DenseMap<const RingOffers::SmallKey *, double>, keyRoles.size()> keySwitchScores;
  /// For each coefficient of a small secret.
  double leastSwitchNoise = 0;
  int maskStep = 1;
  double leastLookupScore = 0, leastLiftScore = 0;
  /// The least unit in which fresh encryptions and products can be as quiet as the demand needs.
  Variance freshUnit;
  /// The same for lifts, and each coefficient of the small secret.
  Variance liftUnit;
  Bits bits;
  Allowance standard, fullDomain, narrow, results;
  std::optional<FittedKeys> best;
};

std::deque<RingOffers> &ParameterSearch::ringsFor(const Demand &demand) {
  auto [place, isNew] =
      rings.try_emplace({demand.secret, demand.inputGadget.baseLog, demand.inputGadget.levels});
  if (!isNew)
    return place->second;
  const SecretParameters *existing = options.interface && demand.secret != newRing
                                         ? &options.interface->keys.secrets[demand.secret]
                                         : nullptr;
  // A good plan early on cuts the rest of the search short.
  for (RingChoice choice : ringChoices(options, existing)) {
    choice.ggswGadget = demand.inputGadget;
    place->second.emplace_back(choice, options);
  }
  return place->second;
}

std::optional<FittedKeys> ParameterSearch::fit(const Demand &demand, const Workload &work) {
  auto [place, isNew] = known.try_emplace(figuresOf(demand, work));
  if (isNew) {
    place->second = Fitting(*this, demand, work).run();
    spent += demand.cmuxNoise > 0 ? cmuxFitSteps : 0;
  }
  return place->second;
}

} // namespace lutc
