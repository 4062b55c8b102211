// The stages from an optimised lut module to the LLVM dialect. Each throws an `Error` if it fails.
#pragma once

#include "compiler/Checker/Checker.h"
#include "compiler/Pipeline/Planner.h"

namespace lutc {

void optimizeLut(mlir::ModuleOp program);

/// A plan that the checking pass has accepted.
struct CheckedPlan {
  Plan plan;
  mlir::OwningOpRef<mlir::ModuleOp> tfhe;
  PlanAnalysis analysis;
};

/// Lowers to the tfhe dialect and checks the result. The planner's noise is an estimate and the
/// check's is exact, so where the check finds more, the keys are fitted again.
CheckedPlan checkPlan(Plan plan, const PlanOptions &options);

/// Plans and checks. If no keys bring that plan within the failure budget, it takes a quieter one.
/// Options that extend an interface add keys only where its own do not serve, or serve slowly.
CheckedPlan planAndCheck(mlir::ModuleOp program, const PlanOptions &options);

/// In place.
void lowerToLlvm(mlir::ModuleOp tfhe, const PlanOptions &options);

/// Throws unless the module is valid, without printing any IR.
void verify(mlir::ModuleOp module);

/// Makes `lut-to-digit` and `digit-to-tfhe` available by name.
void registerLoweringPasses();

} // namespace lutc
