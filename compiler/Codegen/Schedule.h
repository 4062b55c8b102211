// Orders an entry's operations into batches, and gives each value a reusable slot.
#pragma once

#include "dialect/Tfhe/Tfhe.h"
#include "dialect/ValueMap.h"
#include "runtime/model/Device.h"

namespace lutc {

struct ScheduleOptions {
  /// A batch with more rotations than this has a multiple of this many; the least urgent wait.
  /// They also wait to run beside a narrow path that comes later.
  unsigned threads = 1;
  unsigned maxBatchRotations = 256;
  /// While more ciphertexts than this are alive, the schedule stays close to program order.
  unsigned slotBudget = 2048;

  /// A GPU takes all that is ready, since idle multiprocessors cost nothing to fill.
  static ScheduleOptions of(Device device, unsigned threads) {
    if (device == Device::Cpu)
      return {.threads = threads};
    return {.maxBatchRotations = 8192, .slotBudget = 65536};
  }
};

/// The lists run in this order. Only the operations of `linear` depend on others in their list.
struct Batch {
  std::vector<tfhe::InputOp> inputs;
  std::vector<tfhe::InputGgswOp> inputBits;
  /// `LinearOp`s, `PublicOp`s, `ScaleOp`s and `HalveOp`s.
  std::vector<mlir::Operation *> linear;
  /// Digits of the result, whose values lie elsewhere.
  std::vector<unsigned> copies;
  /// A `ResultGroup` that nothing reads or writes from here on.
  std::optional<unsigned> closedGroup;
  std::vector<tfhe::KeySwitchOp> keySwitches;
  std::vector<tfhe::PackOp> packings;
  std::vector<tfhe::GgswOp> ggsws;
  /// These three each with all their extractions.
  std::vector<tfhe::ProductOp> products;
  std::vector<tfhe::DiagramOp> diagrams;
  std::vector<tfhe::RotateOp> rotations;
};

/// Where a value lives.
struct Place {
  enum class Kind { None, Result, Slot, Selector, Table, Bit };

  Kind kind = Kind::None;
  unsigned index = 0;
};

/// The place of each value of an entry.
struct Places {
  Place at(mlir::Value value) const { return inOrder[positions.at(value)]; }
  bool contains(mlir::Value value) const { return at(value).kind != Place::Kind::None; }

  /// Where each value comes in the program.
  ValueMap<unsigned> positions;
  std::vector<Place> inOrder;
};

struct Schedule {
  std::vector<Batch> batches;
  /// Clear tables and bits, packed inputs, rotations, and diagrams that are only extracted from
  /// have no place. Nor has a sum that only feeds one key switch: it is part of that job.
  Places places;
  unsigned slotCount = 0;
  unsigned selectorCount = 0;
  unsigned tableCount = 0;
  unsigned bitCount = 0;
  /// The most words that digits of the result take at once, before they are shrunk.
  size_t resultWords = 0;
};

/// List scheduling: of the rotations that are ready, those with the longest chain of rotations
/// after them go first. A diagram or a product is scheduled as a rotation is.
Schedule scheduleEntry(const tfhe::Declarations &declarations, size_t entry,
                       const ScheduleOptions &options = {});

/// About the memory of one row's ciphertexts, without its inputs.
uint64_t workingBytes(const Schedule &schedule, const KeyParameters &keys);

} // namespace lutc
