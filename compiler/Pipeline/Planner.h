// Chooses digits, techniques and parameters: the least predicted time within the options' limits.
#pragma once

#include "compiler/Mapper/Mapper.h"
#include "compiler/Mapper/Room.h"

namespace lutc {

/// What was chosen for the operations at one place in the source.
struct PlaceChoice {
  RuleSet rules;
  /// Of its dearest class.
  int zone = 0;
  std::optional<RunnerUp> runnerUp;
};

struct Plan {
  Mapping mapping;
  /// The program in the digit dialect, with `interface` and its zones attached.
  mlir::OwningOpRef<mlir::ModuleOp> digits;
  /// A result for CKKS is still in digits here. The lowering to tfhe joins them.
  Interface interface;
  std::vector<ZoneKeys> zones;
  /// The winner, the others by rising time, and last those that were ruled out.
  std::vector<Alternative> alternatives;
  llvm::DenseMap<mlir::Location, PlaceChoice> choices;

  /// What each zone's keys were fitted to, and the encodings before they had keys.
  std::vector<ZoneFit> fits;
  std::vector<WidePhases> widePhases;
  std::vector<std::vector<Encoding>> parameters, results;
  /// Existing keys cannot be fitted again, so the search runs again, with all noise so many times
  /// its estimate.
  mlir::ModuleOp program;
  double caution = 1;
};

/// Plans every entry point of a lut module under one set of keys, leaving the module as it is. A
/// choice that is recorded in it is only carried out. Throws an `Error`, with the nearest limit
/// that can be met, if the options allow no plan.
Plan planProgram(mlir::ModuleOp program, const PlanOptions &options);

/// The same, but with nothing in place of the error, which takes further searches to word.
std::optional<Plan> tryPlanProgram(mlir::ModuleOp program, const PlanOptions &options);

/// Records in the module what `planProgram` chooses.
void mapProgram(mlir::ModuleOp program, const PlanOptions &options);

/// Carries out one mapping of the program's classes, with no search. Nothing if it allows no plan.
std::optional<Plan> planWith(mlir::ModuleOp program, const PlanOptions &options,
                             llvm::function_ref<Mapping(const Program &)> mappingOf);
/// With every operation in one zone, under one recipe.
std::optional<Plan> planWith(mlir::ModuleOp program, const PlanOptions &options, const Zone &zone,
                             const Recipe &recipe);

/// Fits the keys again, or the circuit if the keys exist, for `factor` times the noise. False if
/// nothing then meets the limits. The planned program must still exist.
bool refit(Plan &plan, const PlanOptions &options, double factor);

} // namespace lutc
