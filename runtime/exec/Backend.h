// The seam between a program and the processor or GPU that runs it.
#pragma once

#include "runtime/abi/Batch.h"
#include "runtime/exec/Primitives.h"

namespace lutc {

/// The words of one row of results, as a file holds them.
using Ciphertexts = std::vector<Torus>;

struct RowInputs {
  std::span<const EncryptedValue> parameters;
  std::vector<int32_t> publicSlots;
};

/// Runs one entry point on several rows at once, and has the working memory for that.
class Backend {
public:
  virtual ~Backend() = default;

  virtual size_t rowsAtOnce() const = 0;
  /// Takes at most so many rows, which must last until `finish`. It may follow a failure.
  virtual void begin(std::span<Ciphertexts> results, std::span<const RowInputs> rows) = 0;
  /// Gets each of the entry's batches in turn, and may return before it has run.
  virtual void runBatch(abi::Batch batch) = 0;
  /// Returns once the results are whole.
  virtual void finish() = 0;
};

/// Evaluation keys, in the place and the form that a device computes with. Threads may share them,
/// and they must outlive what they make.
class LoadedKeys {
public:
  explicit LoadedKeys(KeyParameters parameters) : parameters(std::move(parameters)) {}
  virtual ~LoadedKeys() = default;

  virtual std::unique_ptr<Backend> makeBackend(const lutc_entry &entry,
                                               std::span<const Column> resultColumns,
                                               size_t expectedRows) const = 0;
  virtual std::unique_ptr<Primitives> makePrimitives() const = 0;

  const KeyParameters parameters;
};

/// The words of the largest ciphertext that each kind of cell may hold.
struct CellWords {
  explicit CellWords(const KeyParameters &keys);

  size_t slot = 0, selector = 0, table = 0;
};

/// Runs the entry's compiled code, which hands over each batch. What `body` throws passes through.
void forEachBatch(const lutc_entry &entry, const std::function<void(abi::Batch)> &body);

[[noreturn]] void refuseUnknownStage();

} // namespace lutc
