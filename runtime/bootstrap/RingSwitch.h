// A key switch between secrets of different degrees. A polynomial p(X) of degree N is read as
// p(Y^m) in the ring of degree mN, where the switch is one product with each level of its key. A
// ciphertext under s(Y^m) is m ciphertexts under s(X), so the key is as secure as its target.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// `from` is one polynomial.
SeededKey generateRingSwitchKey(const SecretKey &from, const SecretKey &to, Entropy &entropy);

/// Its products are exact, so every machine gives the same words.
class RingSwitch {
public:
  RingSwitch(const SeededKey &key, int fromDegree, const SecretParameters &to);

  /// Takes one mask and a body, and gives the target's masks and a body, all of `degree`.
  std::vector<Torus> apply(GlweView in) const;

  /// The larger of the two.
  const size_t degree;

private:
  /// For each mask and the body, that polynomial of every level.
  std::vector<std::vector<Torus>> parts;
};

} // namespace lutc
