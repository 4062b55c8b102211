// What a circuit asks of its parameters.
#pragma once

#include <algorithm>
#include <cstddef>

namespace lutc {

// Before parameters are known, variances are in units of one rotation's output. The parameter
// search keeps these two under their bounds.
inline constexpr double freshNoiseBound = 1.0 / 4096;
inline constexpr double packingNoiseBound = 1.0 / 16;

/// Ciphertexts that are rounded to boxes of one width.
struct Roundings {
  size_t count = 0;
  /// The largest variance among them.
  double noise = 0;

  void add(double variance) {
    ++count;
    noise = std::max(noise, variance);
  }
  /// Covers both, for entry points that are run apart.
  void cover(const Roundings &other) {
    count = std::max(count, other.count);
    noise = std::max(noise, other.noise);
  }
};

struct Demand {
  int boxes = 0;
  /// The boxes of the second key set, or 0.
  int narrowBoxes = 0;
  /// Selectors on `boxes`, on twice as many, and on `narrowBoxes`; then the results.
  Roundings standard, fullDomain, narrow, results;
  bool packs = false;
  /// The furthest that any tap lies from the centre of its box, in coefficients.
  int tapOffset = 0;

  size_t rotations() const { return standard.count + fullDomain.count + narrow.count; }

  void cover(const Demand &other) {
    standard.cover(other.standard);
    fullDomain.cover(other.fullDomain);
    narrow.cover(other.narrow);
    results.cover(other.results);
    packs |= other.packs;
    tapOffset = std::max(tapOffset, other.tapOffset);
  }
};

} // namespace lutc
