// Points of the torus as doubles, with the roundings that the noise model describes for `fft` and
// `split-fft`.
#pragma once

#include "runtime/kernels/Transform.h"

namespace lutc::gpu {

/// The sum of two doubles. Beside a key in one limb the second is 0. Otherwise the first is a
/// multiple of 2^-40, so that its sums are exact.
struct Real {
  double high = 0, low = 0;
};

inline double nearest(double x) { return __builtin_rint(x); }
inline double reduce(double x) { return x - nearest(x); }

constexpr double powerOfTwo(int exponent) {
  return __builtin_bit_cast(double, uint64_t(1023 + exponent) << 52);
}

constexpr double toDouble(Word word) { return double(int64_t(word)) * 0x1p-64; }
/// Goes through 63 bits because 1/2 itself would overflow.
constexpr Word toWord(double x) { return Word(int64_t(x * 0x1p63)) << 1; }

/// How one ring holds its accumulators and cuts its keys.
struct Reals {
  Real from(Word word) const {
    if (limbs == 1)
      return {toDouble(word)};
    Word high = (word + (Word{1} << 23)) >> 24 << 24;
    return {toDouble(high), toDouble(word - high)};
  }

  Word word(Real x) const { return toWord(x.high) + Word(int64_t(nearest(x.low * 0x1p64))); }

  /// Each level rounds what the levels above it leave, so none carries to another.
  double digit(Real x, Digits digits, int level) const {
    double scale = powerOfTwo(level * digits.baseLog), base = powerOfTwo(digits.baseLog);
    double above = reduce(x.high * scale);
    if (limbs == 1)
      return nearest(above * base);
    double rest = x.low * scale, scaled = (above - nearest(above + rest)) * base;
    return nearest(scaled) + nearest(mulAdd(rest, base, reduce(scaled)));
  }

  /// Adds what a product has for one limb of the key. For an upper limb that is an integer, so
  /// rounding it removes the transform's error.
  Real add(Real sum, double product, int limb) const {
    if (limbs == 1)
      return {reduce(sum.high + product)};
    double part =
        reduce(limb + 1 < limbs ? nearest(product) * powerOfTwo(-(limb + 1) * upperBits) : product);
    double onGrid = nearest((part + sum.low) * 0x1p40) * 0x1p-40;
    return {reduce(sum.high + onGrid), (part - onGrid) + sum.low};
  }

  /// Of a key's coefficient, whose top 64 bits and next 64 are given.
  double limb(Word high, Word low, int index) const {
    if (limbs == 1)
      return toDouble(high);
    int above = index * upperBits;
    auto rest = (static_cast<unsigned __int128>(high) << 64 | low) << above;
    auto top = int64_t(rest >> 64);
    if (index + 1 == limbs)
      return (double(top) + double(Word(rest) >> 11) * 0x1p-53) * powerOfTwo(-64 - above);
    return double((top >> (64 - upperBits)) + (top >> (63 - upperBits) & 1));
  }

  int limbs, upperBits;
};

} // namespace lutc::gpu
