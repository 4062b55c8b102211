// `pack-trace`: builds an encrypted table for a blind rotation out of LWE ciphertexts.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// One thread's working memory for one key.
struct PackingScratch {
  explicit PackingScratch(const PackingKey &key);

  Accumulator accumulator;
  RingScratch ring;
  /// A GLWE ciphertext for each level of the packing tree, and two more.
  std::vector<Torus> stack;
};

/// Fills `out` ((k + 1)N words) with a table of `boxes` boxes, in which box j holds entry j and the
/// boxes past the last entry hold 0. The entries are under the key's secret.
void pack(GlweRef out, std::span<const LweView> entries, int boxes, const PackingKey &key,
          PackingScratch &scratch);

} // namespace lutc
