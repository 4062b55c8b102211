// A schedule as the tables that `lutc_run_batch` reads.
#pragma once

#include "compiler/Codegen/Schedule.h"

namespace lutc {

struct BatchTables {
  /// All the batches, one after another.
  std::vector<uint32_t> words;
  /// Where each batch starts in `words`.
  std::vector<size_t> starts;
  /// Each distinct list once.
  std::vector<uint64_t> constants;
  size_t rotations = 0;
};

BatchTables encodeBatches(const tfhe::Declarations &declarations, size_t entry,
                          const Schedule &schedule);

} // namespace lutc
