// `pack-base-aware`: packing by one key switch. Its callers go through Packing.h.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

struct BaseAwareScratch {
  explicit BaseAwareScratch(const PackingKey &key);

  /// For each entry, a digit for each row of the key, and the body that goes with those digits.
  std::vector<Torus> digits, bodies;
  /// The table's k + 1 polynomials before they are reduced modulo X^N + 1, of 2N words each.
  Buffer sums;
};

void packBaseAware(GlweRef out, std::span<const LweView> entries, const PackingKey &key,
                   BaseAwareScratch &scratch);

} // namespace lutc
