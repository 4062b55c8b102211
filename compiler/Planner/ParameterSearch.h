// Finds the cheapest secure keys that meet a circuit's demand.
#pragma once

#include "compiler/Planner/Demand.h"
#include "compiler/Planner/Options.h"

#include <map>
#include <memory>

namespace lutc {

enum class Objective { Time, KeySize };

struct FittedKeys {
  /// Secret 0 is the ring's. Key set i has key switch i, rotation i and secret i + 1.
  KeyParameters keys;
  /// What the demand's unit of variance is under these keys.
  Variance unit;
  double seconds = 0;
  /// The objective, in which smaller keys break ties in time.
  double score = 0;
};

Technique techniqueOf(PackingKind kind);
/// The kinds of packing that `--use` and `--avoid` leave.
std::vector<PackingKind> allowedPackings(const PlanOptions &options);

/// Holds the options for each ring, worked out once from the noise model and the security rule.
class ParameterSearch {
public:
  ParameterSearch(const PlanOptions &options, Objective objective);
  ~ParameterSearch();

  /// Nothing if no keys meet the failure budget within the limit on their size.
  std::optional<FittedKeys> fit(const Demand &demand, const Workload &work);

private:
  struct Ring;
  struct SmallKey;
  class Fitting;

  const PlanOptions &options;
  Objective objective;
  std::vector<PackingKind> packingKinds;
  std::vector<Ring> rings;
};

} // namespace lutc
