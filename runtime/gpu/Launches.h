// Which kernel runs a step on so many rows, and in what blocks.
#pragma once

#include "runtime/gpu/Recorder.h"
#include "runtime/kernels/Driver.h"

namespace lutc::gpu {

struct ShapedLaunch {
  /// Its arguments still lack their pointers.
  Launch launch;
  size_t spillBytes = 0;
};

ShapedLaunch shapeLaunch(const Step &step, size_t rows, const GpuFacts &gpu);

} // namespace lutc::gpu
