// The constants of the `ntt16` back end, which are the same for every instruction set.
#pragma once

#include "runtime/model/Primes.h"

namespace lutc {

inline constexpr int nttLayers = 9;
static_assert(1 << nttLayers == nttLength);

/// A factor for signed Montgomery multiplication: it is held times 2^16, and beside its product
/// with the inverse of the prime modulo 2^16.
struct NttFactor {
  int16_t value, twin;
};

template <size_t Count>
struct alignas(64) NttFactors {
  std::array<int16_t, Count> values, twins;

  void set(size_t index, NttFactor factor) {
    values[index] = factor.value;
    twins[index] = factor.twin;
  }
};

struct NttPrime {
  explicit NttPrime(int prime);

  /// The representative from -p/2 to p/2.
  int16_t centred(int64_t x) const;
  int16_t power(int64_t base, unsigned exponent) const;
  int16_t inverseOf(int64_t x) const { return power(x, prime - 2); }
  NttFactor factor(int64_t x) const;

  int16_t prime;
  /// Modulo 2^16.
  int16_t inverse;
  /// 2^26 / p, for reductions, and 2^28 / p, for a residue's share of a turn.
  int16_t reciprocal, share;
  /// The powers of 2, from 0 to 64.
  std::array<NttFactor, 65> twos;
  /// The powers of a root of unity of order 1024.
  std::array<NttFactor, size_t{2} * nttLength> roots;
  /// For each bit of the index, the twiddle of each butterfly on that bit.
  std::array<NttFactors<nttLength / 2>, nttLayers> forward, backward;
  /// What ends an inverse transform. It also makes up for the 2^-16 of a product's reduction.
  NttFactors<nttLength> twist;
};

/// Made when it is first asked for.
const NttPrime &nttPrime(int index);

/// Place i of a transform evaluates at the root's power 2 * reversed(i) + 1.
inline unsigned reversed(unsigned index) {
  static constexpr auto known = [] {
    std::array<uint16_t, nttLength> all{};
    for (int i = 1; i < nttLength; ++i)
      all[i] = all[i / 2] / 2 + i % 2 * nttLength / 2;
    return all;
  }();
  return known[index];
}

/// A kernel keeps each two vectors of a transform with their even places in the first.
constexpr unsigned slotOf(unsigned place, unsigned lanes) {
  return (place & -(2 * lanes)) + (place & 1) * lanes + (place / 2 & (lanes - 1));
}

} // namespace lutc
