// Turns an entry's batches into a recording, once, so that a row costs the host only its launches.
#pragma once

#include "runtime/exec/ResultLayout.h"
#include "runtime/gpu/GpuKeys.h"
#include "runtime/gpu/Recorder.h"

namespace lutc::gpu {

/// What a recording's transfers read and write when it runs.
struct HostRows {
  std::span<const RowInputs> inputs;
  std::span<Ciphertexts> results;
};

struct Translation {
  Recording recording;
  /// Where the segments of each batch end, and last those that finish the results.
  std::vector<size_t> ends;
  size_t rotatingBatches = 0, rotations = 0;
};

/// The last three must outlive the recording.
Translation translate(const lutc_entry &entry, const GpuKeys &keys, const ResultLayout &layout,
                      const HostRows &rows);

} // namespace lutc::gpu
