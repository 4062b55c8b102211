// The passes and twiddle factors of the `fft` back end; docs/runtime.md describes the transform.
#pragma once

#include "runtime/ring/RealRing.h"

#include <algorithm>

namespace lutc {

/// How many complex vectors a leaf holds in registers. It is also the largest radix.
constexpr int leafVectors(int lanes) { return std::max(lanes, 4); }

struct FftPass {
  int radix;
  /// For each block that the pass splits, w, w^2, ... w^(radix-1) as real and imaginary parts.
  std::vector<double> twiddles;
};

/// Where a stretch of X^e times a polynomial is found in the polynomial itself.
struct RotatedChunk {
  size_t offset;
  double sign;
};

struct FftPlan {
  FftPlan(int degree, int lanes);

  /// The doubles from one polynomial of a work area to the next. The gap keeps the same position
  /// of different polynomials out of the same cache set.
  size_t workStride() const { return degree + 2 * lanes * leafVectors(lanes); }

  int degree;
  int lanes;
  /// The passes that split the polynomial into leaves. There is at least one.
  std::vector<FftPass> passes;
  /// A leaf's first split, into single vectors.
  FftPass leaf;
  /// A leaf's second split, which follows a transposition, so each lane has its own twiddles.
  Buffer laneTwiddles;
  /// exp(2 pi i j / 2N), as real and imaginary parts; and for each leaf, the j of its first root.
  std::vector<double> roots;
  std::vector<unsigned> leafRoots;
  /// For each e below a leaf's length, the spectrum of X^e on a leaf whose first root is 1.
  Buffer leafPowers;
  /// The first pass reads 2 * radix equal chunks at once. This lists the chunks of x, -x, x.
  std::vector<RotatedChunk> chunks;
};

} // namespace lutc
