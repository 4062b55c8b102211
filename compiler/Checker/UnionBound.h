#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace lutc {

/// Adds up probabilities that may be far below the smallest double.
class UnionBound {
public:
  void add(double log2Chance) {
    if (log2Chance > largest) {
      multiple = multiple * std::exp2(largest - log2Chance) + 1;
      largest = log2Chance;
    } else if (std::isfinite(log2Chance)) {
      multiple += std::exp2(log2Chance - largest);
    } else if (std::isnan(log2Chance)) {
      add(0);
    }
  }

  double log2() const { return std::min(0.0, largest + std::log2(multiple)); }

private:
  double largest = -std::numeric_limits<double>::infinity();
  double multiple = 0;
};

} // namespace lutc
