#pragma once

#include <map>
#include <ostream>
#include <span>
#include <string>

namespace lutc {

struct NoiseCurve {
  std::string name;
  /// log2 of the standard deviation, by log2 of B̄.
  std::map<int, double> points;
  /// The planner's B̄.
  int chosen = 0;
};

/// As SVG. It takes one or two curves over the same values of B̄.
void plotNoise(std::ostream &out, std::span<const NoiseCurve> curves);

} // namespace lutc
