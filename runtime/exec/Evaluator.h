// Runs a compiled entry point on rows of ciphertexts.
#pragma once

#include "runtime/exec/Backend.h"

namespace lutc {

/// Throws an `Error` if the program was compiled for another version of the runtime.
Interface interfaceOf(const lutc_program &program);

struct EncryptedRow {
  /// One for each parameter; a public parameter's is empty.
  std::vector<EncryptedValue> parameters;
  /// Only the public parameters' leaves are read. May be empty if there are none.
  Row publicValues;
};

class Evaluator {
public:
  /// Sets up all working memory, for `threadCount()` threads and calls of about `expectedRows`
  /// rows. The program and the keys must outlive the evaluator. Throws an `Error` if the keys were
  /// made for other parameters.
  Evaluator(const lutc_program &program, size_t entry, const LoadedKeys &keys, size_t expectedRows);

  /// The result of each row. Any number of rows may be given: they run `rowsAtOnce()` at a time.
  /// Throws an `Error` if a row does not match the entry's interface.
  std::vector<Ciphertexts> evaluate(std::span<const EncryptedRow> rows);

  /// The number of rows to give `evaluate` when streaming.
  size_t rowsAtOnce() const { return backend->rowsAtOnce(); }
  /// The blind rotations that have run, over all rows.
  uint64_t rotations() const { return rotationsDone; }

  /// Called after each batch, on the thread that called `evaluate`.
  std::function<void(uint64_t rotations)> progress;

private:
  const lutc_entry &entry;
  const KeyParameters &parameters;
  EntryInterface interface;
  std::unique_ptr<Backend> backend;
  uint64_t rotationsDone = 0;
};

/// The entry's public slots for one row. Throws an `Error` if a public value is missing or outside
/// its type.
std::vector<int32_t> computePublicSlots(const lutc_entry &entry, const Signature &signature,
                                        const Row &row);

} // namespace lutc
