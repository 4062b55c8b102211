// The optimisations on the lut dialect. Each is a pass on a module, linear in its size.
#pragma once

#include <mlir/Pass/PassManager.h>

namespace lutc {

/// Adds all the passes, in their best order.
void buildLutOptimization(mlir::OpPassManager &onModule);

/// Makes each pass, and the whole pipeline as `lut-optimize`, available by name.
void registerLutPasses();

} // namespace lutc
