// The error of a ciphertext, tracked by source: weights add first and are squared afterwards.
#pragma once

#include "runtime/model/Noise.h"

#include <limits>
#include <span>

namespace lutc {

/// Names a fresh input, a packing or a rotation. Different sources are independent. Any numbering
/// is sound, and numbering in program order is the tightest.
using NoiseSource = uint32_t;

/// One coefficient of a rotation's result, with its weight in an extraction.
struct NoiseTap {
  /// As a share of N: at least 0 and below 1.
  double position = 0;
  double weight = 1;
};

/// A sparse signed combination of sources, and a loose part, of which only a bound on the standard
/// deviation is known. The loose part remembers the interval of sources that it may depend on.
/// Deviations add where intervals meet, and variances add where they do not.
///
/// Only the loose part can hold products. The square root of their tail is a norm, like the
/// deviation, so it adds where intervals meet; where they do not, the largest counts.
class NoiseForm {
public:
  struct Scaled {
    double weight;
    const NoiseForm *form;
  };

  /// A form with more terms keeps its variance but becomes loose, so that chains take linear time.
  static constexpr size_t maxTerms = 512;

  /// No error at all.
  NoiseForm() = default;

  static NoiseForm independent(NoiseSource source, Variance variance);
  static NoiseForm extracted(NoiseSource rotation, std::span<const NoiseTap> taps,
                             const RotationNoise &noise);
  /// For planning before parameters are known: the rotation's variance is 1, and its correlated
  /// share is whichever of 0 to 1/2 is worst.
  static NoiseForm extractedBound(NoiseSource rotation, std::span<const NoiseTap> taps);
  /// An error that may be a copy of any other, like that of a lasting input.
  static NoiseForm loose(double deviation, Variance tail = {});
  /// Products of fresh digits with the errors `factors`, which only lend it their sources.
  static NoiseForm productsOf(std::span<const NoiseForm *const> factors, ProductNoise noise);
  /// The sum of some of `parts`, of which no two are correlated, as the errors of the CMUXes on one
  /// path. The caller knows its variance.
  static NoiseForm someOf(std::span<const NoiseForm *const> parts, Variance variance);
  /// The error of one of `forms`, unknown which, like the entry read from a packed table. It is
  /// loose, so scale it only by the sum of the sizes of its weights.
  static NoiseForm anyOf(std::span<const NoiseForm *const> forms);
  static NoiseForm sum(std::span<const Scaled> parts);

  /// Adds `weight` times `other`. `sum` is quicker for more than a few parts.
  void add(double weight, const NoiseForm &other);
  /// This error times an unknown factor of size at most `bound`.
  NoiseForm scaledByAtMost(double bound) const;

  Variance variance() const;
  double deviation() const { return std::sqrt(variance().value); }
  Variance tail() const { return {rest.tailRoot * rest.tailRoot}; }
  size_t termCount() const { return terms.size(); }

private:
  struct Term {
    NoiseSource source;
    /// The correlated share of the source's variance, or `anyShare`.
    float share;
    double position;
    /// The weight times the source's standard deviation.
    double amplitude;
  };

  struct Loose {
    double deviation = 0, tailRoot = 0;
    NoiseSource first = std::numeric_limits<NoiseSource>::max();
    NoiseSource last = 0;

    void widen(const Loose &other);
    Loose times(double factor) const;
  };

  static constexpr float anyShare = -1;

  static NoiseForm fromTaps(NoiseSource rotation, std::span<const NoiseTap> taps, double deviation,
                            float share);
  static double varianceOfSource(std::span<const Term> taps);
  static Loose combine(std::span<Loose> parts);
  Loose bound() const;
  void normalize();

  /// Sorted by source and then by position.
  std::vector<Term> terms;
  Loose rest;
};

} // namespace lutc
