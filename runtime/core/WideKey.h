// Rotation keys whose modulus is above 2^64. A coefficient is two words: the top 64 bits, and the
// bits below them. A row's body is all its top words, and then the rest of each in whole bytes.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// As `encryptGgsws`, under the rotation's own modulus and noise.
SeededKey encryptWideGgsws(std::span<const uint8_t> bits, const RotationParameters &rotation,
                           const SecretKey &key, Entropy &entropy);

/// Gives the rows of one matrix in turn, in the form that `Ring::prepareRow` takes.
class WideRows {
public:
  WideRows(RandomStream masks, const uint8_t *bodies, const SecretParameters &ring,
           const RotationParameters &rotation);
  WideRows(const SeededKey &seeded, size_t matrix, const SecretParameters &ring,
           const RotationParameters &rotation);

  GlweView next();

private:
  size_t maskWords, degree, lowBytes;
  Torus lowMask;
  RandomStream masks;
  const uint8_t *bodies;
  std::vector<Torus> words;
};

} // namespace lutc
