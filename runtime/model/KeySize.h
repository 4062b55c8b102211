// Which keys the runtime can make, and how large they are.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutc {

constexpr int minRingDegree = 256;
constexpr int maxRingDegree = 32768;
constexpr int maxRingRank = 16;
/// The limit on kN, for any secret.
constexpr int maxDimension = 1 << 18;
constexpr int maxBaseLog = 30;
constexpr int maxKeyModulusBits = 128;
constexpr int maxLimbs = 8, maxLimbBits = 40;

/// Throws an Error unless the runtime supports every secret and key. A gadget may cover no more
/// bits than the modulus that it encrypts under. Security is a separate matter: see `isSecure`.
void validateKeyParameters(const KeyParameters &keys);

/// What each coefficient of a rotation key's bodies takes beyond its top 64 bits.
inline size_t extraBytes(const RotationParameters &rotation) {
  return (rotation.log2Modulus - 64 + 7) / 8;
}

/// The exact size of a seeded key's bodies. Its masks come from a seed, which is not counted.
uint64_t keySwitchBodyBytes(const SecretParameters &from, const SecretParameters &to,
                            Gadget gadget);
uint64_t rotationBodyBytes(const SecretParameters &from, const SecretParameters &to,
                           const RotationParameters &rotation);
uint64_t packingBodyBytes(const SecretParameters &secret, const PackingParameters &packing);
/// The trace or the private key switch of a GGSW key, its scheme switch and its zero.
uint64_t conversionBodyBytes(const SecretParameters &secret, const GgswParameters &ggsw);
uint64_t schemeSwitchBodyBytes(const SecretParameters &secret, const GgswParameters &ggsw);
inline uint64_t zeroBodyBytes(const SecretParameters &secret) {
  return secret.degree * sizeof(Torus);
}

/// The sum of the above over all evaluation keys.
uint64_t evaluationKeyBodyBytes(const KeyParameters &keys);

} // namespace lutc
