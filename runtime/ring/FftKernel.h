#pragma once

#include "runtime/ring/FftPlan.h"

namespace lutc {

/// The shape of a matrix of polynomials.
struct MatrixShape {
  int rows, columns;
};

/// The SIMD code for one instruction set.
struct FftKernel {
  /// The best that this processor runs.
  static FftKernel select();

  /// The doubles in a work area: a polynomial for each row or column, then a leaf for each row.
  static size_t workSize(const FftPlan &plan, MatrixShape shape) {
    return std::max(shape.rows, shape.columns) * plan.workStride() +
           shape.rows * (plan.workStride() - plan.degree);
  }

  int lanes;
  /// Transforms `polynomial` into one cell of `matrix`.
  void (*prepare)(const FftPlan &plan, double *matrix, MatrixShape shape, int row, int column,
                  const double *polynomial, double *work);
  /// The source has `rank` masks and a body; the output has `columns` polynomials.
  void (*multiplyAdd)(const FftPlan &plan, const RealProduct &product, int rank, int columns);
  /// As `Ring::multiplyByPatterns`.
  void (*multiplyByPatterns)(const FftPlan &plan, const RealProduct &product, int rank,
                             std::array<unsigned, 2> exponents);
};

} // namespace lutc
