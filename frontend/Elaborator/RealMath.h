// The functions of a `lut fn`, each correctly rounded to a double.
#pragma once

#include "runtime/base/BigInt.h"

#include <llvm/ADT/DenseMap.h>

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

/// Remembers results, so that a table which an edit has not changed is made again quickly.
class MathMemo {
public:
  double evaluate(const MathFunction &function, double x, double y);

private:
  llvm::DenseMap<std::tuple<const MathFunction *, uint64_t, uint64_t>, double> results;
};

double nearestDouble(const mpq_class &value);

/// The nearest multiple of 2^-fraction, with ties upward, in those units. May be infinite.
double roundToUnits(double value, unsigned fraction);

/// MPFR keeps constants for each thread, and does not free them when the thread ends.
void releaseMathCaches();

} // namespace lutc::frontend
