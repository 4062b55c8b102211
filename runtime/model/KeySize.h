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
constexpr int maxUnfolding = 8, maxAutomorphismWindow = 64, maxLookupBaseLog = 10;
/// The most slices of ciphertexts that share one pass over a key switch's key.
constexpr size_t keySwitchMostSums = 32;
/// Of a key switch's target. Above 1, the old dimension must be a multiple of `minRingDegree`.
constexpr int maxKeySwitchDegree = 32;
static_assert(maxKeySwitchDegree <= keySwitchMostSums);
/// With more tables interleaved, a rotation by automorphisms leaves errors that are correlated in a
/// way that the noise model does not know.
constexpr int maxAutomorphismStride = 4;

/// Throws an Error unless the runtime supports every secret and key. A gadget may cover no more
/// bits than the modulus that it encrypts under. Security is a separate matter: see `isSecure`.
void validateKeyParameters(const KeyParameters &keys);

/// Whether the runtime has GLWE ciphertexts under this secret.
bool isRingSecret(const SecretParameters &secret);

/// What each coefficient of a rotation key's bodies takes beyond its top 64 bits.
inline size_t extraBytes(const RotationParameters &rotation) {
  return (rotation.log2Modulus - 64 + 7) / 8;
}

/// The rows of a key switch's key, for each digit.
inline size_t rowsPerDigit(Gadget gadget, KeySwitchKind kind) {
  return kind == KeySwitchKind::Lookup ? size_t(1) << (gadget.baseLog - 1) : 1;
}

/// The exact size of a seeded key's bodies. Its masks come from a seed, which is not counted.
uint64_t keySwitchBodyBytes(const SecretParameters &from, const SecretParameters &to, Gadget gadget,
                            KeySwitchKind kind = KeySwitchKind::Product);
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

/// What one coefficient of a prepared matrix takes.
size_t preparedBytes(RingBackend backend, const SecretParameters &secret, Limbs limbs);
/// About the size of a prepared key, which has its masks too.
uint64_t keySwitchMemoryBytes(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget, KeySwitchKind kind);
uint64_t rotationMemoryBytes(const SecretParameters &from, const SecretParameters &to,
                             const RotationParameters &rotation);
uint64_t evaluationKeyMemoryBytes(const KeyParameters &keys);

} // namespace lutc
