#pragma once

#include "dialect/Lut/Lut.h"

namespace lutc::lut {

/// Whether `subject` lies in `range` on every input for which `known` lies in `knownRange`. It
/// follows comparisons, negations and conjunctions for a few steps, and says no when unsure.
bool implies(mlir::Value known, const Range &knownRange, mlir::Value subject, const Range &range);

} // namespace lutc::lut
