// The keys that are worth trying under one ring secret, from the noise model and the security rule.
#pragma once

#include "runtime/model/Noise.h"

#include <map>
#include <optional>

namespace lutc {

inline constexpr int minSmallDimension = 512, maxSmallDimension = 1400;

/// With the least secure noise; nothing if it is too short for any.
std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus);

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

  RingOffers(const SecretParameters &secret, RingBackend backend);

  /// Those of one dimension that no key switch beats in both size and noise, smallest first.
  const std::vector<SmallKey> &smallKeys(int dimension);
  /// Cheapest first.
  const std::vector<Packing> &packings(PackingKind kind, int boxes);
  /// For circuit bootstraps from a small secret of at most `dimension`, or with 0 for none.
  const std::vector<Ggsw> &ggsws(GgswKind kind, int dimension);

  const SecretParameters secret;
  const RingBackend backend;
  std::vector<Rotation> rotations;

private:
  /// Those that no other beats in both levels and noise, the fewest levels first.
  std::vector<GgswParameters> conversions(GgswKind kind) const;
  void addGadgets(std::vector<Ggsw> &offers, GgswParameters key, const Rotation *rotation,
                  int dimension) const;

  /// By dimension.
  std::vector<std::optional<std::vector<SmallKey>>> knownSmallKeys{maxSmallDimension + 1};
  std::map<std::pair<PackingKind, int>, std::vector<Packing>> knownPackings;
  std::map<std::pair<GgswKind, int>, std::vector<Ggsw>> knownGgsws;
  std::map<GgswKind, std::vector<GgswParameters>> knownConversions;
};

} // namespace lutc
