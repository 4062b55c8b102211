// Counts the work of tfhe operations by zone and key role, and prices it.
#pragma once

#include "compiler/Codegen/Schedule.h"
#include "compiler/Keys/Costs.h"

namespace lutc {

/// The work of each zone. Empty if there is none.
using ZoneWork = std::vector<BatchWork>;

class WorkCounter {
public:
  WorkCounter(const tfhe::Declarations &declarations, const Schedule &schedule,
              llvm::ArrayRef<ZoneKeys> zones, const Costs &costs)
      : declarations(declarations), keys(declarations.interface().keys), schedule(schedule),
        zones(zones), costs(costs) {}

  /// Adds one operation, with its extractions or a sum that is part of it.
  void add(ZoneWork &all, mlir::Operation *op, bool repeatsSelector = false) const;
  ZoneWork of(const Batch &batch) const;

  /// The time that each zone takes, when the batches run one after another.
  std::vector<double> secondsOf(llvm::ArrayRef<ZoneWork> batches, unsigned threads,
                                unsigned rows) const;

private:
  size_t zoneOf(mlir::Operation *op) const;

  const tfhe::Declarations &declarations;
  const KeyParameters &keys;
  const Schedule &schedule;
  llvm::ArrayRef<ZoneKeys> zones;
  const Costs &costs;
};

} // namespace lutc
