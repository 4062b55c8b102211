#include "compiler/Measurement/Tally.h"

#include <algorithm>

namespace lutc {

void Cluster::add(Torus error, ProductNoise prediction, Variance allowance) {
  double turns = static_cast<int64_t>(error) * 0x1p-64;
  ++count;
  double ratio = turns * turns / prediction.variance.value;
  ratios += ratio;
  squaredRatios += ratio * ratio;
  kurtosisBounds += prediction.kurtosisBound();
  predicted += prediction.variance;
  allowed += allowance;
}

void Tally::add(const Cluster &cluster) {
  if (cluster.count == 0)
    return;
  ++clusterCount;
  sum.count += cluster.count;
  sum.ratios += cluster.ratios;
  sum.squaredRatios += cluster.squaredRatios;
  sum.kurtosisBounds += cluster.kurtosisBounds;
  sum.predicted += cluster.predicted;
  sum.allowed += cluster.allowed;
  ratiosSquared += cluster.ratios * cluster.ratios;
  ratiosTimesCounts += cluster.ratios * cluster.count;
  countsSquared += double(cluster.count) * cluster.count;
}

size_t Tally::effectiveSamples() const {
  if (clusterCount < 2)
    return clusterCount;
  double mean = sum.ratios / sum.count;
  // The variance of `sum.ratios`, from how far each cluster lies from its share of it.
  double scatter = (ratiosSquared - 2 * mean * ratiosTimesCounts + mean * mean * countsSquared) *
                   clusterCount / (clusterCount - 1);
  if (scatter <= 0)
    return sum.count;
  return std::clamp<double>(2 * sum.ratios * sum.ratios / scatter, clusterCount, sum.count);
}

} // namespace lutc
