#pragma once

#include "runtime/ring/FftPlan.h"

namespace lutc {

/// A split accumulator has two planes. The first holds multiples of 2^-highBits from -1/2 to 1/2,
/// so sums in it are exact, and the second holds what is left.
constexpr int highBits = 40;

/// The matrix has a column for each limb of each of the k + 1 polynomials. Upper limbs are
/// integers, and the last is a point on the torus.
using SplitKernel = void (*)(const FftPlan &plan, const RealProduct &product, int rank,
                             Limbs limbs);

/// For the instruction set of `FftKernel::select`.
SplitKernel selectSplitKernel();

} // namespace lutc
