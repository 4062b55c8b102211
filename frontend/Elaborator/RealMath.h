// The functions of a `lut fn`, each correctly rounded to a double.
#pragma once

#include "runtime/base/BigInt.h"

#include <span>
#include <string_view>

namespace lutc::frontend {

struct MathFunction {
  std::string_view name;
  unsigned arguments;
  /// One that takes a single argument ignores the second.
  double (*evaluate)(double, double);
};

std::span<const MathFunction> mathFunctions();

double nearestDouble(const mpq_class &value);

/// The nearest multiple of 2^-fraction, with ties upward, in those units. May be infinite.
double roundToUnits(double value, unsigned fraction);

/// MPFR keeps constants for each thread, and does not free them when the thread ends.
void releaseMathCaches();

} // namespace lutc::frontend
