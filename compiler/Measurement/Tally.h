#pragma once

#include "runtime/model/Noise.h"

#include <cstddef>

namespace lutc {

/// Errors that may be correlated with one another, but not with those of any other cluster.
struct Cluster {
  size_t count = 0;
  /// The sum of each squared error over its predicted variance.
  double ratios = 0;
  /// The sum of the squares of those, and of the most that the model lets each be on average.
  double squaredRatios = 0, kurtosisBounds = 0;
  Variance predicted, allowed;

  void add(Torus error, ProductNoise prediction, Variance allowance);
};

/// Pools clusters, and finds from their scatter how many independent samples they are worth.
class Tally {
public:
  void add(const Cluster &cluster);

  size_t clusters() const { return clusterCount; }
  /// The sums over all clusters.
  const Cluster &total() const { return sum; }
  /// The n for which n independent Gaussians would give the mean ratio the same relative standard
  /// error, sqrt(2/n). At least one for each cluster, and at most one for each error.
  size_t effectiveSamples() const;

private:
  Cluster sum;
  size_t clusterCount = 0;
  double ratiosSquared = 0, ratiosTimesCounts = 0, countsSquared = 0;
};

} // namespace lutc
