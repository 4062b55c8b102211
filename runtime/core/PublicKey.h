// A compact public key: k GLWE encryptions of zero. A sum of them, each times a polynomial of an
// ephemeral secret and with new noise in every word, is one more, and hides N phases.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

struct PublicKey {
  KeyParameters parameters;
  /// Under secret 0.
  SeededCiphertexts zeros;

  bool operator==(const PublicKey &) const = default;
};

/// Throws an `Error` unless the keys were planned with one.
PublicKey generatePublicKey(const SecretKeys &keys, Entropy &entropy);

/// GLWE ciphertexts, without the coefficients of their bodies that hold nothing.
struct PublicCiphertexts {
  std::vector<Torus> masks, bodies;
};

/// Phase i becomes coefficient i mod N of ciphertext i / N.
PublicCiphertexts encrypt(std::span<const Torus> phases, const PublicKey &key, Entropy &entropy);

} // namespace lutc
