#pragma once

#include "dialect/Lut/Lut.h"

namespace lutc {

struct RandomCircuit {
  /// Holds one function, `main`, whose results do not depend on what a narrow makes of a value
  /// outside its range.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// Every input.
  std::vector<Row> rows;
};

RandomCircuit makeRandomCircuit(mlir::MLIRContext &context, uint64_t seed);

} // namespace lutc
