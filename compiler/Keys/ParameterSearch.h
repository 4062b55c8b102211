// Finds the cheapest secure keys that meet a circuit's demand.
#pragma once

#include "compiler/Keys/Demand.h"
#include "compiler/Keys/Handover.h"
#include "compiler/Keys/Options.h"
#include "compiler/Keys/RingOffers.h"

#include <deque>
#include <utility>

namespace lutc {

enum class Objective { Time, KeySize };

/// Chernoff's bound, which the checking pass needs after products of errors, is this much looser.
inline constexpr double log2ChernoffLoss = 5;

/// How seldom each rounding must fail.
double log2ChanceOfRounding(const PlanOptions &options, const Demand &demand);

/// That of the noisiest fresh input.
Variance inputNoiseOf(const Demand &demand, const SecretParameters &ring, bool hasPublicKey);

struct FittedKeys {
  /// New keys are those of this zone alone, and existing ones those of the whole interface.
  KeyParameters keys;
  ZoneKeys roles;
  /// What the demand's units of variance and of tails are under these keys.
  Variance unit, tailUnit;
  double seconds = 0;
  /// The objective, in which smaller keys break ties in time.
  double score = 0;
};

class ParameterSearch {
public:
  ParameterSearch(const PlanOptions &options, Objective objective, HandoverKeys handover = {})
      : handover(handover), options(options), objective(objective) {}

  /// Nothing if no keys meet the failure budget within the limit on their size.
  std::optional<FittedKeys> fit(const Demand &demand, const Workload &work);
  /// The work done since the last call, in the planner's steps.
  size_t takeSteps() { return std::exchange(spent, 0); }

  /// Empty unless results are handed over.
  const HandoverKeys handover;

private:
  class Fitting;

  std::deque<RingOffers> &ringsFor(const Demand &demand);

  const PlanOptions &options;
  Objective objective;
  size_t spent = 0;
  /// By what a demand settles: the secret, and the base and levels of the inputs' gadget.
  std::map<std::array<int, 3>, std::deque<RingOffers>> rings;
  /// Many circuits and policies ask for the same.
  std::map<std::vector<double>, std::optional<FittedKeys>> known;
};

} // namespace lutc
