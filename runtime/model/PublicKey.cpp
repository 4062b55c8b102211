#include "runtime/model/PublicKey.h"

#include "runtime/model/Digits.h"
#include "runtime/model/Noise.h"

namespace lutc {

SecretParameters ephemeralSecret(SecretParameters ring) {
  if (ring.distribution == Distribution::Binary)
    ring.distribution = Distribution::Ternary;
  return ring;
}

Variance inputNoiseBound(const SecretParameters &secret, bool hasPublicKey, size_t phases) {
  if (!hasPublicKey)
    return secret.variance();
  return double(std::clamp<size_t>(phases, 1, secret.degree)) *
         publicEncryptionNoise(secret, ephemeralSecret(secret));
}

Variance inputNoiseBound(const KeyParameters &keys, const Shape &shape, const Encoding &encoding) {
  return inputNoiseBound(keys.secrets[encoding.secret], keys.hasPublicKey,
                         keys.hasPublicKey ? phaseCount(shape, encoding) : 1);
}

} // namespace lutc
