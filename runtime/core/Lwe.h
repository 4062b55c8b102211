// Secrets, and LWE ciphertexts under them.
#pragma once

#include "runtime/core/Random.h"

namespace lutc {

/// An LWE ciphertext: one mask word for each coefficient of the secret, then the body. Its phase is
/// the body minus the mask times the secret. A narrow modulus uses the top bits of each word.
using LweRef = std::span<Torus>;
using LweView = std::span<const Torus>;

inline size_t lweWords(const SecretParameters &secret) { return secret.dimension() + 1; }
inline size_t glweWords(const SecretParameters &secret) {
  return secret.dimension() + secret.degree;
}

struct SecretKey {
  SecretParameters parameters;
  /// kN values, polynomial by polynomial: each a signed byte.
  SecretVector<uint8_t> coefficients;

  int operator[](size_t index) const {
    return coefficients[index] - 2 * (coefficients[index] & 128);
  }
};

SecretKey generateSecretKey(const SecretParameters &parameters, Entropy &entropy);

/// Fresh ciphertexts without their masks, which come from the seed.
struct SeededCiphertexts {
  Seed seed{};
  std::vector<Torus> bodies;

  bool operator==(const SeededCiphertexts &) const = default;
};

/// Encrypts each phase, under a new seed.
SeededCiphertexts encrypt(std::span<const Torus> phases, const SecretKey &key, Entropy &entropy);

/// Rebuilds the whole of the ciphertext that had position `index` under `seed`.
void expand(LweRef out, const SecretParameters &secret, const Seed &seed, uint64_t index,
            Torus body);

/// The message plus the noise.
Torus phase(LweView ciphertext, const SecretKey &key);

} // namespace lutc
