// Gadget decomposition of residues, in 16-bit integers alone.
//
// Let f(t) be 2^t times a point of the torus, reduced to about -1/2 to 1/2. The digit between bits
// t and u is 2^(u-t) f(t) - f(u), a small integer. Each f(t) is a sum of residues over their
// primes, less an integer that a rough estimate finds. The primes are odd, so all of that can be
// worked out modulo 2^16. A poor estimate only makes one digit a little larger, and the next makes
// up for it.
//
// Highway includes this once for each instruction set.
#if defined(LUTC_NTT_DIGITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTC_NTT_DIGITS_INL_H
#undef LUTC_NTT_DIGITS_INL_H
#else
#define LUTC_NTT_DIGITS_INL_H
#endif

#include "runtime/ring/NttTransform-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE::ntt {

/// Sets `out` to Y^turn times `from`, less `own`.
HWY_INLINE void turnedDifference(int16_t *out, NttPlane &from, unsigned turn, const int16_t *own) {
  int16_t *values = reinterpret_cast<int16_t *>(&from) + from.margin.size();
  store(values - lanes, hn::Neg(load(values + nttLength - lanes)));
  for (size_t i = 0; i < nttLength; i += lanes) {
    // Counted from the margin, so that no vector wraps round.
    size_t at = i - turn + lanes - 1;
    Words turned = hn::LoadU(tag, values + at % nttLength - (lanes - 1));
    store(out + i, (at & nttLength ? hn::Neg(turned) : turned) - load(own + i));
  }
}

/// Replaces `rest`, which is f(from) modulo 2^16, by f(to), and writes the digit between. The
/// residues lie `stride` apart, and are at most about p in size.
template <int Primes, bool IsFirst>
HWY_NOINLINE void cut(int16_t *digit, int16_t *rest, const int16_t *residues, size_t stride,
                      int from, int to) {
  Modulus moduli[Primes];
  Factor shifts[Primes];
  Words inverses[Primes], shares[Primes];
  const NttPrime *primes = &nttPrime(0);
#pragma GCC unroll 6
  for (int i = 0; i < Primes; ++i) {
    moduli[i] = modulusOf(primes[i]);
    shifts[i] = splat(primes[i].twos[to]);
    inverses[i] = splat(primes[i].inverse);
    shares[i] = splat(primes[i].share);
  }
  Words base = splat(int16_t(1 << (to - from)));
  for (size_t j = 0; j < nttLength; j += lanes) {
    // The estimate has 12 bits after the point, and each of its terms is rounded down.
    Words estimate = splat((1 << 11) + Primes / 2), sum = hn::Zero(tag);
#pragma GCC unroll 6
    for (int i = 0; i < Primes; ++i) {
      Words residue = load(residues + i * stride + j);
      if constexpr (!IsFirst)
        residue = moduli[i].times(residue, shifts[i]);
      estimate = estimate + hn::MulHigh(residue, shares[i]);
      sum = sum + residue * inverses[i];
    }
    sum = sum - hn::ShiftRight<12>(estimate);
    if constexpr (!IsFirst)
      store(digit + j, load(rest + j) * base - sum);
    store(rest + j, sum);
  }
}

/// Writes each level's digits `levelStride` apart, and the halves of a digit side by side.
template <int Primes>
HWY_INLINE void decomposeWith(int16_t *digits, size_t levelStride, const int16_t *residues,
                              size_t stride, Gadget gadget) {
  HWY_ALIGN int16_t rest[nttLength];
  cut<Primes, true>(nullptr, rest, residues, stride, 0, 0);
  int lowBits = lowHalfBits(gadget);
  for (int level = 0; level < gadget.levels; ++level, digits += levelStride) {
    int from = level * gadget.baseLog, to = from + gadget.baseLog;
    cut<Primes, false>(digits, rest, residues, stride, from, to - lowBits);
    if (lowBits > 0)
      cut<Primes, false>(digits + nttLength, rest, residues, stride, to - lowBits, to);
  }
}

HWY_INLINE void decompose(int16_t *digits, size_t levelStride, const int16_t *residues,
                          size_t stride, Gadget gadget, int primes) {
  constexpr std::array byCount{decomposeWith<2>, decomposeWith<3>, decomposeWith<4>,
                               decomposeWith<5>, decomposeWith<6>};
  byCount[primes - minNttPrimes](digits, levelStride, residues, stride, gadget);
}

} // namespace lutc::HWY_NAMESPACE::ntt
HWY_AFTER_NAMESPACE();

#endif
