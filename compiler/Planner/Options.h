#pragma once

#include "compiler/Planner/Costs.h"
#include "compiler/Planner/Techniques.h"

namespace lutc {

inline constexpr int maxSelectorBits = 7;

struct PlanOptions {
  /// Of one row's result being wrong.
  double log2Failure = -128;
  uint64_t maxKeyBytes = uint64_t(1) << 30;
  unsigned threads = 1;
  bool composable = false;
  TechniqueSet use, avoid;
  std::optional<int> digitBits;
  Costs costs;
};

} // namespace lutc
