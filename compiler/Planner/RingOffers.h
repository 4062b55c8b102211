// The keys that are worth trying under one ring secret, from the noise model and the security rule.
#pragma once

#include "compiler/Planner/Options.h"
#include "runtime/model/Noise.h"

#include <functional>
#include <map>
#include <optional>

namespace lutc {

inline constexpr int minSmallDimension = 512, maxSmallDimension = 1400;

/// With the least secure noise; nothing if it is too short for any.
std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus,
                                             Distribution distribution = Distribution::Binary);

/// Each list is worked out when it is first asked for.
class RingOffers {
public:
  struct Rotation {
    RotationParameters parameters;
    /// For each coefficient of the small secret.
    Variance noise;
  };

  /// A small secret, and a key switch to it.
  struct SmallKey {
    SecretParameters secret;
    Gadget gadget;
    Variance noise;
  };

  struct Packing {
    PackingParameters parameters;
    Variance noise;
  };

  struct Ggsw {
    GgswParameters parameters;
    /// Of its circuit bootstraps, or null if it has none.
    const Rotation *rotation;
    /// Of one CMUX.
    ProductNoise noise;
  };

  struct Product {
    GgswParameters parameters;
    Variance noise;
  };

  RingOffers(const SecretParameters &secret, const PlanOptions &options);

  /// Those of one dimension that no key switch beats in both size and noise, smallest first.
  const std::vector<SmallKey> &smallKeys(int dimension);
  /// Cheapest first.
  const std::vector<Packing> &packings(PackingKind kind, int boxes);
  /// For circuit bootstraps from a small secret of at most `dimension`, or with 0 for none.
  const std::vector<Ggsw> &ggsws(GgswKind kind, int dimension);
  /// For tensor products of this size, cheapest first.
  const std::vector<Product> &products(int bits, int pairs);

  const SecretParameters secret;
  const RingBackend backend;
  /// That of small secrets.
  const Distribution distribution;
  /// The cheapest is the first.
  std::vector<Rotation> rotations;

private:
  struct Trace {
    Gadget gadget;
    Limbs limbs;
  };

  /// About the transforms that a product with so many rows takes.
  double workOf(int rows, Limbs limbs) const;
  void addSplitRotations(std::span<const Gadget> plainMasks, RotationKind kind);
  /// The quietest with each number of levels and up to so many limbs, cheapest first.
  std::vector<Trace> traces(int limbCount, const std::function<Variance(Trace)> &noiseOf) const;
  /// Those that no other beats in both work and noise, cheapest first.
  std::vector<GgswParameters> conversions(GgswKind kind) const;
  void addGadgets(std::vector<Ggsw> &offers, GgswParameters key, const Rotation *rotation,
                  int dimension) const;

  const PlanOptions::Choice splitKeys;
  /// For each rotation or trace.
  const double log2LimbLimit;
  std::map<std::pair<int, int>, std::vector<Product>> knownProducts;
  /// By dimension.
  std::vector<std::optional<std::vector<SmallKey>>> knownSmallKeys{maxSmallDimension + 1};
  std::map<std::pair<PackingKind, int>, std::vector<Packing>> knownPackings;
  std::map<std::pair<GgswKind, int>, std::vector<Ggsw>> knownGgsws;
  std::map<GgswKind, std::vector<GgswParameters>> knownConversions;
};

} // namespace lutc
