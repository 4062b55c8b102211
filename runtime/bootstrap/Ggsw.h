// The second half of a circuit bootstrap: LWE ciphertexts become a GGSW ciphertext.
#pragma once

#include "runtime/bootstrap/Forms.h"
#include "runtime/bootstrap/PackTrace.h"

namespace lutc {

/// One thread's working memory for one key.
struct GgswScratch {
  explicit GgswScratch(const GgswKey &key);

  /// The result's rows in coefficient form, in the order of a matrix.
  std::vector<Torus> rows;
  RingScratch preparing;
  /// For a trace key.
  std::optional<TraceScratch> trace;
  RingScratch schemeSwitch;
  Accumulator accumulator;
  /// For a private key switch: those of each level's ciphertext.
  std::vector<Torus> digits;
};

/// Multiplies the phase of `in` by minus one polynomial of the secret. The key must have a trace.
void switchScheme(GlweRef out, GlweView in, int part, const GgswKey &key, GgswScratch &scratch);

/// `levels[j]` encrypts a bit times the weight of level j of the key's gadget. `out` is aligned to
/// 64 bytes, and gets a prepared matrix.
void makeGgsw(std::byte *out, std::span<const LweView> levels, const GgswKey &key,
              GgswScratch &scratch);
/// The same from one bit of an input in the `Ggsw` form.
void readGgsw(std::byte *out, const EncryptedValue &value, size_t bit, const GgswKey &key,
              GgswScratch &scratch);

} // namespace lutc
