// Decides which lookups share a rotation and where refreshes go, for one bound on noise.
#pragma once

#include "compiler/Lowering/Circuit.h"
#include "compiler/Lowering/Configuration.h"
#include "compiler/Planner/Demand.h"
#include "compiler/Planner/Options.h"

namespace lutc {

/// Variances are in units of one rotation's output.
struct NoisePolicy {
  /// A value is refreshed rather than let a sum pass this. It guides and does not promise: the
  /// parameters are fitted to the noise that results.
  double cap = 0;
  /// For a composable interface: the variance of inputs, and the most that a result may have.
  std::optional<double> interface;
  bool limitsResults = true;
  /// Lookups that fit this many boxes use a second, cheaper key set; 0 for none.
  int narrowBoxes = 0;
  /// Whether to scale by multi-value extract.
  bool spreads = false;
};

struct Step {
  enum class Kind : char { Linear, Lookup, Pick, Refresh, RefreshResult };

  Kind kind = Kind::Linear;
  /// Direct, ManyLut or MultiValue, for a lookup or a refresh.
  Technique method = Technique::Direct;
  bool isFullDomain = false, isNarrow = false;
  /// The nodes that it gives values; for RefreshResult, the position of the result.
  llvm::SmallVector<int, 2> nodes;
  /// For a sum: the terms that are scaled by multi-value extract.
  llvm::SmallVector<int, 0> spread;
};

struct Placement {
  std::vector<Step> steps;
  /// A node's value is held times its factor, which its table absorbed from all its users' weights.
  std::vector<int> factors;
  Demand demand;
  /// By depth.
  std::vector<BatchWork> batches;
  TechniqueCounts techniques;
  std::vector<double> resultNoise;
  size_t refreshes = 0;
  /// The work that it took to find, in the planner's steps.
  size_t effort = 0;
};

/// What every placement of one circuit needs to know.
class Placer {
public:
  Placer(const Circuit &circuit, const Configuration &configuration, const PlanOptions &options);

  Placement place(const NoisePolicy &policy) const;

private:
  class Sweep;

  struct Usage {
    int count = 0;
    /// The greatest common divisor of its users' weights.
    int divisor = 0;
    /// Its largest weight as a result, or 0.
    int resultScale = 0;
    /// For a lookup: its variance if it is read by multi-value.
    float sharedNoise = 0;
    /// The next lookup on the same selector, or pick in the same rotation.
    NodeId next = -1;
    bool isFirst = true, isFullDomain = false;
  };

  void findUses();
  void findGroups();

  const Circuit &circuit;
  const Configuration &configuration;
  const PlanOptions &options;
  std::vector<Usage> usage;
  std::vector<NodeId> live;
};

} // namespace lutc
