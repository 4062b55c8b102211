// The SIMD half of the `ntt16` back end. docs/runtime.md explains the method.
//
// A polynomial of degree N is w = N/512 *components*: component r has the coefficients r, r + w,
// r + 2w and so on, and is a polynomial in Y = X^w. A point x/Q of the torus is held as the
// residues y for which the sum of y/p is x/Q modulo 1.
#pragma once

#include "runtime/ring/NttPlan.h"
#include "runtime/ring/Ring.h"

#include <optional>

namespace lutc {

/// The residues of one component under one prime. The margin is for a kernel's own use.
struct alignas(64) NttPlane {
  std::array<int16_t, 32> margin;
  std::array<int16_t, nttLength> values;
};

struct NttShape {
  int primes, components, rank;

  /// An accumulator's planes lie by polynomial, then by component, then by prime.
  size_t planesPerPolynomial() const { return size_t(components) * primes; }
  size_t planes() const { return (rank + 1) * planesPerPolynomial(); }
  size_t degree() const { return size_t(components) * nttLength; }
};

/// A digit of more than 13 bits is no residue as it stands, and is kept in two halves.
constexpr int lowHalfBits(Gadget gadget) { return gadget.baseLog > 13 ? gadget.baseLog / 2 : 0; }

/// Adds digits(source) times a matrix to `out`. The source is `in`, or with an exponent e it is
/// (X^e - 1) times `in`. It is read before anything is written, so `out` may be `in`.
struct NttProduct {
  NttPlane *out, *in;
  std::optional<unsigned> exponent;
  PreparedMatrix matrix;
  int16_t *work;
  std::span<const std::byte> upcoming;
  /// The digits are taken at X^power.
  unsigned power = 1;
};

/// The code for one instruction set.
struct NttKernel {
  /// The best that this processor runs.
  static NttKernel select();

  /// The 16-bit words of a product's work area.
  static size_t workSize(NttShape shape, GlweGadget gadget);

  /// Sets the 512 words of `out` to the reduced sum of each run of 512 `terms` times its factor.
  void (*combine)(int16_t *out, const NttPrime &prime, const int16_t *terms,
                  std::span<const NttFactor> factors);
  /// Sets `out` to high - low + factor * zero.
  void (*difference)(NttShape shape, NttPlane *out, const NttPlane *high, const NttPlane *low,
                     const NttPlane *zero, int32_t factor);
  /// Transforms a ciphertext, which it overwrites, into one row of a matrix.
  void (*prepare)(NttShape shape, int16_t *matrix, int rows, int row, NttPlane *in);
  void (*multiplyAdd)(NttShape shape, const NttProduct &product);
};

} // namespace lutc
