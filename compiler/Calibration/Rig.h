// Runs made-up stages through the runtime's own back end, so that they cost what a program's do.
#pragma once

#include "compiler/Calibration/Timing.h"
#include "runtime/cpu/CpuBackend.h"

namespace lutc {

/// Keys and inputs of random words, which decrypt to nothing but take as long as real ones. Each
/// method runs once, on the calling thread, and gives the processor time that it took.
class Rig {
public:
  /// The most results of one stage.
  static constexpr uint32_t maxOutputs = 256, maxBits = 8;

  /// Secret 0 is the ring's, and there is one key of each kind.
  explicit Rig(const KeyParameters &parameters);
  Rig(const Rig &) = delete;
  Rig &operator=(const Rig &) = delete;

  Timing switchKeys(uint32_t count);
  /// Of selectors that `switchKeys` has made. Each has so many extractions, of so many taps each.
  Timing rotate(uint32_t count, uint32_t extractions = 1, uint32_t taps = 1);
  Timing pack(uint32_t count, uint32_t boxes);
  Timing sum(uint32_t count, uint32_t terms);
  Timing readInputs();
  Timing makeBits(uint32_t count);
  /// On the bits that `makeBits` has made: a full tree of so many levels, and then some turns.
  Timing followDiagram(uint32_t levels, uint32_t turns);
  Timing runEmptyBatches(uint32_t count);

private:
  using Words = std::vector<uint32_t>;

  /// Returns its position among the constants.
  uint32_t addList(const std::vector<uint64_t> &items);
  Timing runStage(lutc_stage_kind kind, const std::vector<Words> &jobs, const BatchWork &work);
  Timing run(const Words &batch, const BatchWork &work, uint32_t repeats);

  PreparedKeys keys;
  std::vector<uint64_t> constants;
  lutc_entry entry;
  std::vector<Torus> bodies;
  EncryptedValue parameter;
  RowInputs row;
  CpuBackend backend;
};

} // namespace lutc
