// Joins the keys of several zones, and adds the key switches by which digits cross between them.
#pragma once

#include "compiler/Keys/ParameterSearch.h"

namespace lutc {

/// What one zone asks of its keys, and those that it got.
struct ZoneFit {
  Demand demand;
  Workload work;
  /// In the demand's units, if the zone has lasting values.
  std::optional<InterfaceNoise> interfaceNoise;
  FittedKeys fitted;
};

struct PlanKeys {
  KeyParameters keys;
  /// If results are handed over, there is one more than the mapping has.
  std::vector<ZoneKeys> zones;
};

/// A zone is fitted again if digits from another need more room than it has left. Nothing if some
/// cannot cross, or the keys are too large together.
std::optional<PlanKeys> assembleKeys(llvm::MutableArrayRef<ZoneFit> zones,
                                     const PlanOptions &options, ParameterSearch &search);

} // namespace lutc
