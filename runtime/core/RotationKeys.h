// The key of each kind of rotation. `RotationKey` says what it holds.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// Its powers and their negatives are all the odd numbers modulo 2N.
inline constexpr unsigned automorphismGenerator = 5;

/// The power of X that automorphism key `index` is for.
unsigned automorphismPower(const RotationParameters &rotation, int index, int degree);

SeededKey generateRotationKey(const SecretKey &from, const SecretKey &to,
                              const RotationParameters &rotation, Entropy &entropy);
RotationKey prepareRotationKey(const SeededKey &seeded, const SecretParameters &from,
                               const SecretParameters &to, const RotationParameters &rotation);

} // namespace lutc
