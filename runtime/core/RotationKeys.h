// The key of each kind of rotation. `RotationKey` says what it holds.
#pragma once

#include "runtime/core/KeySource.h"

namespace lutc {

/// Its powers and their negatives are all the odd numbers modulo 2N.
inline constexpr unsigned automorphismGenerator = 5;

/// The power of X that automorphism key `index` is for.
unsigned automorphismPower(const RotationParameters &rotation, int index, int degree);

/// Modulo any power of two. Each of Newton's steps doubles the bits that are right.
constexpr uint32_t inverseOf(uint32_t odd) {
  uint32_t inverse = odd;
  for (int bits = 3; bits < 32; bits *= 2)
    inverse *= 2 - odd * inverse;
  return inverse;
}

/// Entry i is the tick at which a walk of automorphisms reaches the power 2i + 1. In each half of
/// its N ticks, the power is divided by the generator at every one.
std::vector<uint32_t> walkTimes(int degree);

/// A GLWE encryption of zero, with negligible noise, made from a row of the key.
std::vector<Torus> rotationZero(const SeededKey &seeded, const SecretParameters &to,
                                const RotationParameters &rotation);

SeededKey generateRotationKey(const SecretKey &from, const SecretKey &to,
                              const RotationParameters &rotation, Entropy &entropy);
/// Each thread in turn reads a piece, and expands and transforms it while it is in the cache.
RotationKey prepareRotationKey(KeySource &source, const KeyPlace &place,
                               const SecretParameters &from, const SecretParameters &to,
                               const RotationParameters &rotation);

} // namespace lutc
