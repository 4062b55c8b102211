// Chooses digits, techniques and parameters: the least predicted time within the options' limits.
#pragma once

#include "compiler/Lowering/Configuration.h"
#include "compiler/Planner/Demand.h"
#include "compiler/Planner/Options.h"
#include "runtime/model/Interface.h"

#include <mlir/IR/BuiltinOps.h>

namespace lutc {

/// A configuration that the search tried.
struct Alternative {
  std::string description;
  /// Empty unless it was ruled out, in which case the figures are 0.
  std::string ruledOut;
  double seconds = 0;
  size_t rotations = 0;
  uint64_t keyBytes = 0;
};

struct Plan {
  Configuration configuration;
  /// The program in the digit dialect, with `interface` attached.
  mlir::OwningOpRef<mlir::ModuleOp> digits;
  Interface interface;
  /// The winner, the others by rising time, and last those that were ruled out.
  std::vector<Alternative> alternatives;

  /// What the keys were fitted to. `interfaceNoise` is in the demand's units.
  Demand demand;
  Workload work;
  std::optional<InterfaceNoise> interfaceNoise;
  /// Existing keys cannot be fitted again, so the search runs again, with all noise so many times
  /// its estimate.
  mlir::ModuleOp program;
  double caution = 1;
};

/// Plans every entry point of a lut module under one set of keys, leaving the module as it is.
/// Throws an `Error`, with the nearest limit that can be met, if the options allow no plan.
Plan planProgram(mlir::ModuleOp program, const PlanOptions &options);

/// The same, but with nothing in place of the error, which takes further searches to word.
std::optional<Plan> tryPlanProgram(mlir::ModuleOp program, const PlanOptions &options);

/// Lowers under one configuration, with no search among others. Nothing if it allows no plan.
std::optional<Plan> planWith(mlir::ModuleOp program, const PlanOptions &options,
                             const Configuration &configuration);

/// Fits the keys again, or the circuit if the keys exist, for `factor` times the noise. False if
/// nothing then meets the limits. The planned program must still exist.
bool refit(Plan &plan, const PlanOptions &options, double factor);

} // namespace lutc
