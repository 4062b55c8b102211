// `pack-trace`: packing by automorphisms. Its callers go through Packing.h.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

struct TraceScratch {
  explicit TraceScratch(const PackingKey &key);

  Accumulator accumulator;
  RingScratch ring;
  /// A GLWE ciphertext for each level of the packing tree, and two more.
  std::vector<Torus> stack;
};

/// Needs at least one entry.
void packTrace(GlweRef out, std::span<const LweView> entries, int boxes, const PackingKey &key,
               TraceScratch &scratch);

} // namespace lutc
