// Runs a compiled entry point on rows of ciphertexts.
#pragma once

#include "runtime/bootstrap/Forms.h"
#include "runtime/capi/lutc.h"

#include <functional>

namespace lutc {

class Shrinker;

/// Throws an `Error` if the program was compiled for another version of the runtime.
Interface interfaceOf(const lutc_program &program);

/// Whole LWE ciphertexts back to back, `lweWords(secret)` words each: leaf by leaf, and within a
/// leaf the lowest digit first.
using Ciphertexts = std::vector<Torus>;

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
  Evaluator(const lutc_program &program, size_t entry, const PreparedKeys &keys,
            size_t expectedRows);
  ~Evaluator();

  /// The result of each row. Any number of rows may be given: they run `rowsAtOnce()` at a time.
  /// Throws an `Error` if a row does not match the entry's interface.
  std::vector<Ciphertexts> evaluate(std::span<const EncryptedRow> rows);
  /// The same results as files hold them: shrunk, if their encoding says so.
  std::vector<std::vector<Torus>> evaluateAndShrink(std::span<const EncryptedRow> rows);

  /// The number of rows to give `evaluate` when streaming.
  size_t rowsAtOnce() const;
  /// The blind rotations that have run, over all rows.
  uint64_t rotations() const;
  /// `report` is called after each batch, on the thread that called `evaluate`, with `rotations()`.
  void onProgress(std::function<void(uint64_t rotations)> report);

private:
  const lutc_entry &entry;
  const KeyParameters &parameters;
  EntryInterface interface;
  size_t resultWords = 0;
  std::unique_ptr<lutc_context> context;
  std::unique_ptr<Shrinker> shrinker;
};

/// The entry's public slots for one row. Throws an `Error` if a public value is missing or outside
/// its type.
std::vector<int32_t> computePublicSlots(const lutc_entry &entry, const Signature &signature,
                                        const Row &row);

} // namespace lutc
