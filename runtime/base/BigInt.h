#pragma once

#include <gmpxx.h>

#include <algorithm>
#include <cstdint>
#include <string>

namespace lutc {

/// `>>` rounds down, `/` and `%` truncate, and bitwise operators see endless two's complement.
/// Operators return expression templates, so never hold their result in an `auto`.
using BigInt = mpz_class;

inline BigInt powerOfTwo(unsigned exponent) { return BigInt(1) << exponent; }

/// The number of bits below the endless run of sign bits: 0 for 0 and -1, 3 for 7 and -8.
inline unsigned bitLength(const BigInt &value) {
  if (value < 0)
    return bitLength(~value);
  return value == 0 ? 0 : mpz_sizeinbase(value.get_mpz_t(), 2);
}

inline BigInt floorDiv(const BigInt &a, const BigInt &b) {
  BigInt quotient;
  mpz_fdiv_q(quotient.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  return quotient;
}

/// The remainder of `floorDiv`, which has the sign of `b`.
inline BigInt floorMod(const BigInt &a, const BigInt &b) {
  BigInt remainder;
  mpz_fdiv_r(remainder.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  return remainder;
}

/// The integers from `lo` to `hi`, both included. Never empty.
struct Range {
  BigInt lo, hi;

  BigInt size() const { return hi - lo + 1; }
  bool isSingle() const { return lo == hi; }
  bool contains(const BigInt &value) const { return lo <= value && value <= hi; }
  bool contains(const Range &other) const { return lo <= other.lo && other.hi <= hi; }
  /// The N of the narrowest `uN` that holds the range or, if it has negative values, `iN`.
  unsigned bits() const { return std::max(std::max(bitLength(lo), bitLength(hi)) + (lo < 0), 1U); }
  std::string str() const { return lo.get_str() + ".." + hi.get_str(); }
  bool operator==(const Range &other) const { return lo == other.lo && hi == other.hi; }
};

} // namespace lutc
