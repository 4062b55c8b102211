// The modulus of the `ntt16` back end: the product Q of the first few of six primes.
#pragma once

#include "runtime/model/Parameters.h"

#include <array>

namespace lutc {

/// The only primes below 2^15 that have 1024th roots of unity. Files depend on their order.
inline constexpr std::array<int, 6> nttPrimes{12289, 13313, 15361, 18433, 19457, 25601};
inline constexpr int minNttPrimes = 2;
/// The length of one transform, and so the least degree.
inline constexpr int nttLength = 512;

constexpr unsigned __int128 nttModulus(int primes) {
  return primes == 0 ? 1 : nttModulus(primes - 1) * nttPrimes[primes - 1];
}

double log2NttModulus(int primes);

/// The fewest primes under which noise of this size is secure, as a share of the modulus: it must
/// be a few units. More than there are, if it is too small for all six.
int nttPrimesFor(double log2Sigma);

/// The points of the torus that a key's words lie on. Under a Q below 2^64 they are the multiples
/// of 1/Q, so that nothing is rounded when the key is prepared. Otherwise they are all words.
class Grid {
public:
  Grid() = default;
  Grid(RingBackend backend, const SecretParameters &secret);

  bool isCoarse() const { return modulus != 0; }
  /// A word within one unit of the nearest point. It does not branch on the word.
  Torus snap(Torus word) const {
    return word - Torus(__int128(int64_t(word * modulus)) * reciprocal >> shift);
  }

private:
  uint64_t modulus = 0;
  /// 2^shift / Q.
  int64_t reciprocal = 0;
  int shift = 0;
};

} // namespace lutc
