#include "compiler/Measurement/Tally.h"

#include <algorithm>

namespace lutc {

void Cluster::add(Torus error, Variance prediction, Variance allowance) {
  double turns = static_cast<int64_t>(error) * 0x1p-64;
  ++count;
  ratios += turns * turns / prediction.value;
  predicted += prediction;
  allowed += allowance;
}

void Tally::add(const Cluster &cluster) {
  if (cluster.count == 0)
    return;
  ++clusterCount;
  sum.count += cluster.count;
  sum.ratios += cluster.ratios;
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
