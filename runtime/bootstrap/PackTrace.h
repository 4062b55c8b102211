// `pack-trace`: packing by automorphisms. Tables are packed through Packing.h.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

struct TraceScratch {
  explicit TraceScratch(const PreparedMatrices &automorphisms);

  Accumulator accumulator;
  RingScratch ring;
  /// A GLWE ciphertext for each level of the packing tree, and two more.
  std::vector<Torus> stack;
};

/// A GLWE ciphertext with entry i's phase in coefficient iN/P, and 0 in all the others. P is the
/// number of entries or `leastPlaces`, whichever is more, rounded up to a power of two.
void trace(GlweRef out, std::span<const LweView> entries, const PreparedMatrices &automorphisms,
           TraceScratch &scratch, size_t leastPlaces = 1);

/// Needs at least one entry.
void packTrace(GlweRef out, std::span<const LweView> entries, int boxes, const PackingKey &key,
               TraceScratch &scratch);

} // namespace lutc
