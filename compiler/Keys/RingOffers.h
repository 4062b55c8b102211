// The keys that are worth trying under one ring secret, from the noise model and the security rule.
#pragma once

#include "compiler/Keys/Options.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"

#include <functional>
#include <map>
#include <optional>

namespace lutc {

inline constexpr int minSmallDimension = 512, maxSmallDimension = 1400;

/// Stands for a binary small secret that is not yet chosen, and is at least as noisy.
SecretParameters anySmallSecret(int dimension);

/// The noise of a rotation over the dimension of its small secret, for any that the planner tries.
Variance noisePerCoefficient(const SecretParameters &ring, const RotationParameters &key);

/// A ring secret, and the choices that all keys under it share.
struct RingChoice {
  SecretParameters secret;
  RingBackend backend;
  RotationKind kind;
  /// That of small secrets.
  Distribution distribution;
  /// That of GGSW ciphertexts, unless it has no levels and so is free.
  Gadget ggswGadget;
};

/// All that the options allow, the likeliest to win first; or those under an existing secret.
std::vector<RingChoice> ringChoices(const PlanOptions &options,
                                    const SecretParameters *existing = nullptr);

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
    KeySwitchKind kind;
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

  RingOffers(const RingChoice &choice, const PlanOptions &options);

  /// Those of one dimension that no key switch beats in both size and noise, smallest first.
  const std::vector<SmallKey> &smallKeys(KeySwitchKind kind, int dimension);
  /// Rotation keys for picks that share a selector, from a binary small secret.
  const std::vector<RotationParameters> &pickKeys(SharedPicks method);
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
  /// The quietest gadgets with each number of levels, for a key that is otherwise like `shape`.
  std::vector<Rotation> rotationsLike(RotationParameters shape) const;
  std::vector<Rotation> rotationsOf(RotationKind kind) const;
  void addLargeModulusRotations(RotationKind kind);
  std::optional<Gadget> lookupGadget(const SecretParameters &small, int levels) const;
  void addSplitRotations(std::span<const Rotation> plain);
  /// The quietest with each number of levels and up to so many limbs, cheapest first.
  std::vector<Trace> traces(int limbCount, const std::function<Variance(Trace)> &noiseOf) const;
  /// Those that no other beats in both work and noise, cheapest first.
  std::vector<GgswParameters> conversions(GgswKind kind) const;
  void addGadgets(std::vector<Ggsw> &offers, GgswParameters key, const Rotation *rotation,
                  int dimension) const;

  const Gadget ggswGadget;
  const PlanOptions::Choice splitKeys;
  /// For each rotation or trace.
  const double log2LimbLimit;
  /// The most bits of a gadget that gain anything.
  const int gadgetBits;
  /// The most memory that a key switch by lookup may take, and the same for its least base.
  const uint64_t lookupBytes, leastLookupBytes;
  /// A small secret has the largest degree up to this that divides its dimension.
  const int mostSmallDegree;
  std::map<SharedPicks, std::vector<RotationParameters>> knownPickKeys;
  std::map<std::pair<int, int>, std::vector<Product>> knownProducts;
  /// By kind and dimension.
  std::array<std::vector<std::optional<std::vector<SmallKey>>>, 3> knownSmallKeys;
  std::map<std::pair<PackingKind, int>, std::vector<Packing>> knownPackings;
  std::map<std::pair<GgswKind, int>, std::vector<Ggsw>> knownGgsws;
  std::map<GgswKind, std::vector<GgswParameters>> knownConversions;
};

} // namespace lutc
