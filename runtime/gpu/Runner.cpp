#include "runtime/gpu/Runner.h"

#include "runtime/base/Parallel.h"
#include "runtime/gpu/Launches.h"

namespace lutc::gpu {

static void grow(Allocation &allocation, size_t bytes, Side side, const char *purpose) {
  if (allocation.size() >= bytes)
    return;
  allocation = {};
  allocation = {bytes, side, purpose};
}

static void fill(Allocation &allocation, std::span<const std::byte> bytes) {
  grow(allocation, bytes.size(), Side::Device, "the program");
  allocation.upload(bytes);
}

Runner::Runner() {
  Driver::Queue *made = nullptr;
  Gpu::check(gpu.driver.makeQueue(made));
  queue.reset(made);
}

template <class Body>
void Runner::forEachGroup(const Segment &segment, size_t rows, Body body) {
  for (auto step = segment.steps.begin(); step != segment.steps.end();) {
    launches.clear();
    size_t spilled = 0;
    do {
      auto [launch, spillBytes] = shapeLaunch(*step, rows, gpu.facts);
      launch.arguments.memory = memory;
      launch.arguments.tasks = tasks.data<std::byte>() + step->offset;
      launch.arguments.terms = terms.data<Term>();
      launch.arguments.spills =
          spills.size() > spilled ? spills.data<std::byte>() + spilled : nullptr;
      spilled += spillBytes;
      launches.push_back(launch);
      ++step;
    } while (step != segment.steps.end() && step->isBeside);
    body(spilled);
  }
}

void Runner::load(Recording recording, size_t mostRows) {
  wait();
  segments = std::move(recording.segments);
  fill(constants, std::as_bytes(std::span(recording.constants)));
  fill(tasks, recording.tasks);
  fill(terms, std::as_bytes(std::span(recording.terms)));
  grow(rowMemory, mostRows * recording.rowWords * sizeof(Word), Side::Device, "ciphertexts");
  grow(staging, mostRows * recording.stagedWords * sizeof(Word), Side::Host, "inputs and results");
  memory = {rowMemory.data(), staging.data(), constants.data(), recording.rowWords,
            recording.stagedWords};

  // Any count of rows runs the kernels of one row or those of the most.
  size_t mostSpilled = 0;
  for (size_t rows : {size_t{1}, mostRows})
    for (const Segment &segment : segments)
      forEachGroup(segment, rows, [&](size_t spilled) {
        mostSpilled = std::max(mostSpilled, spilled);
        for (const Launch &launch : launches)
          Gpu::check(gpu.driver.load(launch.kernel));
      });
  grow(spills, mostSpilled, Side::Device, "transforms");
}

void Runner::transfer(std::span<const Transfer> transfers, size_t rows) {
  if (transfers.empty())
    return;
  wait();
  parallelFor(transfers.size() * rows, [&](size_t index, int) {
    const Transfer &each = transfers[index % transfers.size()];
    size_t row = index / transfers.size();
    each.move({memory.staged + row * memory.stagedWords + each.offset, each.words}, row);
  });
}

void Runner::run(size_t first, size_t end, size_t rows) {
  for (const Segment &segment : std::span(segments).subspan(first, end - first)) {
    transfer(segment.uploads, rows);
    forEachGroup(segment, rows, [&](size_t) {
      Gpu::check(gpu.driver.launch(queue.get(), launches.data(), launches.size()));
    });
    transfer(segment.downloads, rows);
  }
}

void Runner::wait() { Gpu::check(gpu.driver.wait(queue.get())); }

void Runner::runOnce(Recording recording) {
  load(std::move(recording), 1);
  run(0, segments.size(), 1);
  wait();
}

} // namespace lutc::gpu
