// What a circuit asks of its parameters.
#pragma once

#include "compiler/Circuit/Zone.h"
#include "runtime/model/Parameters.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <map>
#include <utility>

namespace mlir {
class Operation;
} // namespace mlir

namespace lutc {

// Before parameters are known, variances are in units of one rotation's output, or of more than
// that if CMUXes would otherwise exceed `Demand::cmuxNoise`. The parameter search keeps these
// under their bounds.
inline constexpr double freshNoiseBound = 1.0 / 4096;
inline constexpr double packingNoiseBound = 1.0 / 16;
/// The most that a digit may have when it leaves its zone, beside lasting values.
inline constexpr double lastingExportBound = 4;
/// Of a rotation that shares its selector's work, taken as a Gaussian.
inline constexpr double sharedPickNoiseBound = 64;

/// Ciphertexts that are rounded to boxes of one width.
struct Roundings {
  double count = 0;
  /// The largest variance among them, and the heaviest tail. A tail counts all the noise that one
  /// circuit bootstrap causes as one product; the parameter search knows how much less it is.
  double noise = 0, tail = 0;

  void add(double variance, double ofTail, double times = 1) {
    count += times;
    noise = std::max(noise, variance);
    tail = std::max(tail, ofTail);
  }
  /// Covers both, for entry points that are run apart.
  void cover(const Roundings &other) {
    count = std::max(count, other.count);
    noise = std::max(noise, other.noise);
    tail = std::max(tail, other.tail);
  }
};

/// Digits that go to another zone, where the largest fills so many boxes.
struct Exports : Roundings {
  int boxes = 0;
};

struct Demand {
  int boxes = 0;
  /// The boxes of narrow lookups, or 0; and those of circuit bootstraps that split a digit.
  int narrowBoxes = 0, splitBoxes = 0;
  /// Selectors on `boxes`, on twice as many, and on `narrowBoxes`; those of circuit bootstraps, on
  /// one box and on `splitBoxes`; then the results.
  Roundings standard, fullDomain, narrow, parities, splits, results;
  /// The digits of results that go on to a shared secret, or to CKKS.
  double handovers = 0;
  /// By the zone that they go to.
  std::map<int, Exports> exports;
  /// Of the room that `boxes` leave for noise, the share that is kept for digits from other zones.
  double keptRoom = 0;
  /// This zone's share of the failure budget.
  double log2Share = 0;
  bool packs = false;
  /// `None` unless some picks do share.
  SharedPicks sharedPicks = SharedPicks::None;
  /// Whether any GGSW bits are made from levels that the client sent.
  bool unpacksBits = false;
  /// The most that one CMUX may add, or 0 if there are none.
  double cmuxNoise = 0;
  /// The coefficients that a polynomial must have for the tallies.
  int leastDegree = 0;
  /// The furthest that any tap lies from the centre of its box, in coefficients.
  int tapOffset = 0;
  /// The most that a fresh encryption may have.
  double freshNoise = freshNoiseBound;
  /// The most phases that any parameter has.
  size_t inputPhases = 0;
  /// The degree of the CKKS ciphertexts that parameters come from, or 0.
  int ckksDegree = 0;
  /// Whether the keys leave room for far longer programs, as they do beside lasting values.
  bool hasReserve = false;
  /// What an existing interface has settled: the ring secret; the gadget of the GGSW inputs, if it
  /// has levels; and unless they are 0, the units in which its lasting values have the policy's
  /// noise.
  int secret = newRing;
  Gadget inputGadget;
  Variance unit, tailUnit;
  /// Where the noisiest selector of a lookup comes from, for messages.
  std::pair<double, mlir::Operation *> noisiest{};
  /// The widest tensor product, the longest, and the most that any may add; 0 pairs if none.
  int productBits = 0, productPairs = 0;
  double productNoise = std::numeric_limits<double>::infinity();

  static constexpr std::array allRoundings{&Demand::standard, &Demand::fullDomain,
                                           &Demand::narrow,   &Demand::parities,
                                           &Demand::splits,   &Demand::results};

  double lookups() const { return standard.count + fullDomain.count + narrow.count; }
  double circuitBootstraps() const { return parities.count + splits.count; }
  double rotations() const { return lookups() + circuitBootstraps(); }
  bool needsBinaryRing() const { return packs || cmuxNoise > 0 || productPairs > 0; }
  /// Whether some errors have tails that the planner allows for by a larger variance.
  bool hasHiddenTails() const { return productPairs > 0 || sharedPicks == SharedPicks::Ggsw; }

  void cover(const Demand &other) {
    for (Roundings Demand::*each : allRoundings)
      (this->*each).cover(other.*each);
    for (const auto &[zone, theirs] : other.exports) {
      exports[zone].cover(theirs);
      exports[zone].boxes = std::max(exports[zone].boxes, theirs.boxes);
    }
    handovers = std::max(handovers, other.handovers);
    splitBoxes = std::max(splitBoxes, other.splitBoxes);
    packs |= other.packs;
    sharedPicks = std::max(sharedPicks, other.sharedPicks);
    unpacksBits |= other.unpacksBits;
    cmuxNoise = std::max(cmuxNoise, other.cmuxNoise);
    leastDegree = std::max(leastDegree, other.leastDegree);
    tapOffset = std::max(tapOffset, other.tapOffset);
    freshNoise = std::min(freshNoise, other.freshNoise);
    if (other.noisiest.first > noisiest.first)
      noisiest = other.noisiest;
    addProduct(other.productBits, other.productPairs, other.productNoise);
  }

  void addProduct(int bits, int pairs, double noise) {
    productBits = std::max(productBits, bits);
    productPairs = std::max(productPairs, pairs);
    productNoise = std::min(productNoise, noise);
  }

  void scaleNoise(double factor) {
    for (Roundings Demand::*each : allRoundings) {
      (this->*each).noise *= factor;
      (this->*each).tail *= factor;
    }
    for (auto &[zone, each] : exports) {
      each.noise *= factor;
      each.tail *= factor;
    }
  }
};

/// The most noise that a lasting value may have.
struct InterfaceNoise {
  double variance = 0, tail = 0;

  /// A result may have only `share` of the variance.
  bool allows(InterfaceNoise result, double share, double slack) const {
    return result.variance <= share * variance * (1 + slack) && result.tail <= tail * (1 + slack);
  }
  auto operator<=>(const InterfaceNoise &) const = default;
};

} // namespace lutc
