// The secret, the sizes and the noise of encryption under a public key.
#pragma once

#include "runtime/model/Interface.h"

namespace lutc {

/// The secret that one encryption draws. It has no mean, so that the public key's own error leaves
/// no bias, which all ciphertexts would share.
SecretParameters ephemeralSecret(SecretParameters ring);

/// The words of a public key without its masks.
inline size_t publicKeyWords(const SecretParameters &ring) { return ring.dimension(); }

/// The words of the masks that so many phases share.
inline size_t sharedMaskWords(const SecretParameters &ring, size_t phases) {
  return (phases + ring.degree - 1) / ring.degree * ring.dimension();
}

/// A variance at which the phases of one fresh value may be taken for independent. Under a public
/// key those of one ciphertext are correlated. But no sum of m errors has more variance than it
/// would if they were independent and each had m times its own.
Variance inputNoiseBound(const SecretParameters &secret, bool hasPublicKey, size_t phases);
Variance inputNoiseBound(const KeyParameters &keys, const Shape &shape, const Encoding &encoding);

} // namespace lutc
