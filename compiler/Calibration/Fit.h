// Finds the costs that best explain some timings.
#pragma once

#include "compiler/Calibration/Timing.h"

#include <span>

namespace lutc {

struct Calibration {
  Costs costs;
  size_t timings = 0;
  /// Of the predictions, as shares of the measured times.
  double medianError = 0, rmsError = 0, worstError = 0;
};

/// Least squares on relative errors, with each coefficient inside its limits. If the timings never
/// use the `fftw` back end, its factor keeps its default. Throws an `Error` if there are no timings
/// or one is not positive.
Calibration fitCosts(std::span<const Timing> timings);

} // namespace lutc
