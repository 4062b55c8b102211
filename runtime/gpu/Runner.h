// Plays a recording on the GPU.
#pragma once

#include "runtime/gpu/Gpu.h"
#include "runtime/gpu/Recorder.h"

namespace lutc::gpu {

/// For one thread at a time. Its memory grows to fit each recording.
class Runner {
public:
  Runner();

  /// Makes everything ready for up to so many rows.
  void load(Recording recording, size_t mostRows);
  /// Runs some of the segments. It waits for the GPU only where they have transfers.
  void run(size_t first, size_t end, size_t rows);
  void wait();

  /// All of the above, for one row.
  void runOnce(Recording recording);

private:
  struct FreeQueue {
    void operator()(Driver::Queue *queue) const { Gpu::get().driver.freeQueue(queue); }
  };

  void transfer(std::span<const Transfer> transfers, size_t rows);
  /// For each group of steps that run side by side, fills `launches` and calls `body(spill bytes)`.
  template <class Body>
  void forEachGroup(const Segment &segment, size_t rows, Body body);

  const Gpu &gpu = Gpu::get();
  std::vector<Segment> segments;
  Allocation rowMemory, staging, constants, tasks, terms, spills;
  Memory memory{};
  std::vector<Launch> launches;
  /// Last, so that its work ends before the memory goes.
  std::unique_ptr<Driver::Queue, FreeQueue> queue;
};

} // namespace lutc::gpu
