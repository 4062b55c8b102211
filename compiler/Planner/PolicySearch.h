// The planner's middle level: for one set of circuits, it tries bounds on noise, which trade
// refreshes against parameters.
#pragma once

#include "compiler/Lowering/LutToCircuit.h"
#include "compiler/Planner/ExistingKeys.h"
#include "compiler/Planner/ParameterSearch.h"
#include "compiler/Planner/Placement.h"

#include <deque>

namespace lutc {

constexpr std::string_view noKeys = "no secure keys of the allowed size meet the failure budget";

/// The best way found to run one configuration's circuits.
struct Outcome {
  NoisePolicy policy;
  Demand demand;
  Workload work;
  TechniqueCounts techniques;
  std::vector<InterfaceNoise> resultNoise;
  size_t rotations = 0;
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

/// The circuits of all entry points under one configuration.
struct Lowered {
  Configuration configuration;
  std::deque<Circuit> circuits;
  std::deque<Placer> placers;
  /// As in `Demand`.
  size_t inputPhases = 0;
  int spareInputBits = 0;
};

/// There is no limit until there is a plan.
struct SearchSteps {
  size_t spent = 0, budget = std::numeric_limits<size_t>::max();
};

class PolicySearch {
public:
  PolicySearch(const PlanOptions &options, Objective objective,
               const std::deque<FunctionLowering> &functions, double caution, SearchSteps &steps)
      : options(options), functions(functions), parameters(options, objective), steps(steps) {
    if (options.interface)
      existing.emplace(options, caution);
  }

  /// Circuits that cannot come near `scoreToBeat` are only priced.
  Outcome bestPolicy(const Lowered &lowered, std::optional<double> scoreToBeat);

private:
  std::string brokenRule(const TechniqueCounts &counts) const;
  Outcome place(const Lowered &lowered, const NoisePolicy &policy);
  void countInputs(Outcome &outcome, const Configuration &configuration) const;
  Outcome evaluate(const Lowered &lowered, const NoisePolicy &policy);
  std::optional<FittedKeys> fit(const Demand &demand, const Workload &work);
  double lowerBound(const Outcome &loosest);
  bool isClose(double score) const;
  Outcome bestPolicyWith(const Lowered &lowered, double cmuxNoise);

  const PlanOptions &options;
  const std::deque<FunctionLowering> &functions;
  ParameterSearch parameters;
  std::optional<ExistingKeys> existing;
  SearchSteps &steps;
  std::optional<double> rival;
};

} // namespace lutc
