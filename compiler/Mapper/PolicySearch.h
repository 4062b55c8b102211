// For one zone's circuits, tries bounds on noise, which trade refreshes against parameters.
#pragma once

#include "compiler/Keys/ExistingKeys.h"
#include "compiler/Keys/ParameterSearch.h"
#include "compiler/Mapper/Lowering.h"

namespace lutc {

constexpr std::string_view noKeys = "no secure keys of the allowed size meet the failure budget";

/// One way to run a zone's circuits.
struct Outcome {
  NoisePolicy policy;
  /// By entry point.
  std::vector<Placement> placements;
  Demand demand;
  Workload work;
  TechniqueCounts techniques;
  size_t rotations = 0, depth = 0;
  std::optional<FittedKeys> fitted;
  std::string ruledOut;
  /// How far existing keys are from serving, which leads the search towards circuits that they do.
  double log2Failure = std::numeric_limits<double>::infinity();

  bool beats(const Outcome &other) const {
    if (!fitted && !other.fitted)
      return log2Failure < other.log2Failure;
    return fitted && (!other.fitted || fitted->score < other.fitted->score * (1 - 1e-9));
  }
};

/// Names a technique that `--use` asks for and that is missing; empty if there is none.
std::string unusedTechnique(const PlanOptions &options, const TechniqueCounts &counts);

struct PolicyTask {
  const ZoneCircuits &circuits;
  /// As in `Sample` and in `Demand`.
  double turns = 1, log2Share = 0;
  /// Whether this zone is the whole program, and so must use every forced technique.
  bool isAlone = true;
  /// Under existing keys, all noise is taken to be so many times its estimate.
  double caution = 1;
  /// After so many steps, the first policy that has keys is kept.
  size_t budget = std::numeric_limits<size_t>::max();
};

class PolicySearch {
public:
  PolicySearch(const PlanOptions &options, ParameterSearch &parameters, const PolicyTask &task);

  /// Circuits that cannot come near `scoreToBeat` are only priced.
  Outcome bestPolicy(std::optional<double> scoreToBeat = std::nullopt);
  Outcome evaluate(const NoisePolicy &policy);

  size_t steps = 0;

private:
  std::string brokenOption(const TechniqueCounts &counts) const;
  Outcome place(const NoisePolicy &policy);
  std::optional<FittedKeys> fit(const Demand &demand, const Workload &work);
  double lowerBound(const Outcome &loosest);
  bool isClose(double score) const;
  std::vector<std::optional<InterfaceNoise>> levelsFor(const Outcome &loosest) const;
  Outcome bestPolicyWith(double cmuxNoise);

  const PlanOptions &options;
  ParameterSearch &parameters;
  const PolicyTask task;
  const ZoneCircuits &lowered;
  /// That of its lasting values, if an existing interface has settled it.
  const std::optional<Encoding> settled;
  std::optional<ExistingKeys> existing;
  std::optional<double> rival;
};

} // namespace lutc
