#pragma once

#include "compiler/Planner/Placement.h"
#include "dialect/Digit/Digit.h"

namespace lutc {

/// Adds to `target` the digit function of the lut function `source`, and its public function.
void emitDigits(mlir::ModuleOp target, mlir::func::FuncOp source, const Circuit &circuit,
                const Configuration &configuration, const Placement &placement);

} // namespace lutc
