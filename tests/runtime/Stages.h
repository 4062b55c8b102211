// Stands in for compiled code.
#pragma once

#include "runtime/abi/lutc.h"

#include <cstddef>
#include <vector>

namespace lutc::test {

/// Hands over a batch of one stage, under key 0.
inline void runStage(lutc_context *context, uint32_t kind,
                     const std::vector<std::vector<uint32_t>> &jobs) {
  std::vector<uint32_t> stage{kind, 0, uint32_t(jobs.size()), 0};
  stage.resize(4 + jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    stage[4 + i] = stage.size();
    stage.insert(stage.end(), jobs[i].begin(), jobs[i].end());
  }
  stage[3] = stage.size();
  stage.insert(stage.begin(), 1);
  lutc_run_batch(context, stage.data());
}

} // namespace lutc::test
