// Blind rotation: turns a table by the phase of an encrypted selector.
//
// A table has P boxes, P a power of two up to N/2. Box j is the selector phases j/2P +- 1/4P. After
// the rotation by a phase in box j, coefficient bN/P holds box j + b, where box j + P is -box j.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// Exactly one of `boxes` and `encryptedTable` is given.
struct RotationJob {
  /// (k + 1)N words. It may be the same memory as this job's `encryptedTable`.
  GlweRef out;
  /// Under the key's small secret. The rotation switches its modulus.
  LweView selector;
  /// A clear table: the value of each box.
  std::span<const Torus> boxes;
  /// A table made by `pack`.
  GlweView encryptedTable;
  /// How many clear tables are interleaved: a power of two. Box j of table t is
  /// `boxes[j * stride + t]`, and ends up t coefficients further on. The modulus is switched to
  /// 2N / stride.
  size_t stride = 1;
};

/// One thread's working memory for one key.
struct RotationScratch {
  explicit RotationScratch(const RotationKey &key);

  /// One for each ciphertext that shares a pass over the key: as many as the cache holds.
  std::vector<Accumulator> accumulators;
  RingScratch ring;
  std::vector<uint32_t> exponents;
  std::vector<Torus> table;
  /// For an unfolded key: the matrix of one step.
  Buffer combined;
  /// For automorphisms: when the walk reaches each odd power, and its stops in order.
  std::vector<uint32_t> times;
  std::vector<uint64_t> stops;
  /// For a key with a monomial's gadget: the last selector's exponents, and their GGSW ciphertext.
  std::vector<uint32_t> monomialOf;
  Buffer monomial;
  RingScratch monomialRing;
};

/// Runs any number of jobs on the calling thread. Under an unfolded key, or one with a monomial's
/// gadget, neighbours with one selector share most of their work.
void blindRotate(std::span<const RotationJob> jobs, const RotationKey &key,
                 RotationScratch &scratch);

} // namespace lutc
