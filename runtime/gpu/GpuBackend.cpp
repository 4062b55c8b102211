#include "runtime/gpu/Runner.h"
#include "runtime/gpu/Translator.h"

namespace lutc::gpu {
namespace {

/// Enough that the last few of a batch, which leave some multiprocessors idle, matter little.
constexpr size_t rotationsPerMultiprocessor = 16;
/// Rows run together until their inputs and results take this much main memory, or their transfers
/// that much.
constexpr size_t hostBytes = size_t(1) << 30, stagingBytes = size_t(128) << 20;

size_t rowsThatFit(const Translation &translation, const ResultLayout &layout) {
  const Gpu &gpu = Gpu::get();
  const Recording &recording = translation.recording;
  size_t hostWords = layout.storedWords;
  for (const Segment &segment : recording.segments)
    for (const Transfer &upload : segment.uploads)
      hostWords += upload.words;
  auto within = [](size_t bytes, size_t words) {
    return bytes / sizeof(Word) / std::max<size_t>(words, 1);
  };
  size_t width = translation.rotations / std::max<size_t>(translation.rotatingBatches, 1);
  return std::min(
      {rotationsPerMultiprocessor * gpu.facts.multiprocessors / std::max<size_t>(width, 1),
       within(gpu.freeBytes() / 2, recording.rowWords), within(hostBytes, hostWords),
       within(stagingBytes, recording.stagedWords)});
}

class GpuBackend final : public Backend {
public:
  GpuBackend(const lutc_entry &entry, const GpuKeys &keys, std::span<const Column> resultColumns,
             size_t expectedRows)
      : layout(resultColumns, keys.parameters) {
    Translation translation = translate(entry, keys, layout, rows);
    capacity = std::max<size_t>(1, std::min(expectedRows, rowsThatFit(translation, layout)));
    ends = std::move(translation.ends);
    runner.load(std::move(translation.recording), capacity);
  }

  size_t rowsAtOnce() const override { return capacity; }

  void begin(std::span<Ciphertexts> results, std::span<const RowInputs> inputs) override {
    for (Ciphertexts &row : results)
      row.resize(layout.storedWords);
    rows = {inputs, results};
    next = 0;
  }

  void runBatch(abi::Batch) override { runNext(); }

  void finish() override {
    runNext();
    runner.wait();
  }

private:
  void runNext() {
    runner.run(next == 0 ? 0 : ends[next - 1], ends.at(next), rows.inputs.size());
    ++next;
  }

  ResultLayout layout;
  HostRows rows;
  size_t capacity = 1;
  std::vector<size_t> ends;
  size_t next = 0;
  Runner runner;
};

} // namespace

std::unique_ptr<Backend> GpuKeys::makeBackend(const lutc_entry &entry,
                                              std::span<const Column> resultColumns,
                                              size_t expectedRows) const {
  return std::make_unique<GpuBackend>(entry, *this, resultColumns, expectedRows);
}

} // namespace lutc::gpu
