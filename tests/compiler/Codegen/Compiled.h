#pragma once

#include "compiler/Codegen/Codegen.h"

#include <mlir/Pass/PassManager.h>

#include <stdexcept>

namespace lutc::test {

/// A copy of the module in the LLVM dialect.
inline mlir::OwningOpRef<mlir::ModuleOp> lower(mlir::ModuleOp module,
                                               const ScheduleOptions &options = {}) {
  mlir::OwningOpRef<mlir::ModuleOp> copy = module.clone();
  mlir::PassManager passes(module.getContext());
  passes.addPass(createTfheToLlvmPass(options));
  if (mlir::failed(passes.run(*copy)))
    throw std::logic_error("the lowering failed");
  return copy;
}

} // namespace lutc::test
