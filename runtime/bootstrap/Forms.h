// Values in each of the forms that a client can encrypt: Guimarães, "Accelerating FHE for arbitrary
// computation", section 5.2.1. Fresh ones stay without their masks until a digit is read.
#pragma once

#include "runtime/core/Keys.h"
#include "runtime/model/Digits.h"

namespace lutc {

/// One parameter or result of one row.
struct EncryptedValue {
  Encoding encoding;
  /// Bodies, if there is a seed or there are `masks`. Otherwise whole LWE ciphertexts, back to
  /// back.
  std::span<const Torus> words;
  std::optional<Seed> seed;
  /// The position of its first ciphertext under the seed, or among those that share `masks`.
  uint64_t first = 0;
  /// Keeps `words` and `masks` alive.
  std::shared_ptr<const void> owner;
  /// Of GLWE ciphertexts, whose coefficients that lie `spacing` apart are the phases in turn.
  std::span<const Torus> masks;
  size_t spacing = 1;

  bool hasOnlyBodies() const { return seed || !masks.empty(); }
};

/// A value of so many digits from its words in a file, which it copies if they are shrunk.
EncryptedValue storedValue(std::span<const Torus> words, size_t digits, const Encoding &encoding,
                           const SecretParameters &secret);

/// Packed forms need a whole number of polynomials.
SeededCiphertexts encryptPhases(std::span<const Torus> phases, const Encoding &encoding,
                                const SecretKey &key, Entropy &entropy);
/// The phases that were encrypted, with their noise.
SecretVector<Torus> phasesOf(const EncryptedValue &value, const SecretKey &key);

/// The ciphertext of one phase, in any form but `Ggsw`. `spare` has room for a GLWE ciphertext.
void readLwe(LweRef out, const EncryptedValue &value, size_t phase, const SecretParameters &secret,
             GlweRef spare);
/// One polynomial of a packed form.
void readGlwe(GlweRef out, const EncryptedValue &value, size_t polynomial,
              const SecretParameters &secret);
/// All the rows of one bit of the `Ggsw` form.
void readGgswRows(std::span<Torus> out, const EncryptedValue &value, size_t bit,
                  const SecretParameters &secret);

} // namespace lutc
