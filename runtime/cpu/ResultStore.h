// Holds the digits of results while they are computed, and turns them into the words of a file.
#pragma once

#include "runtime/bootstrap/PackTrace.h"
#include "runtime/exec/ResultLayout.h"

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

namespace lutc {

/// A `ResultGroup` that is to be shrunk has memory only from its first use until it has been, so a
/// large result is never held as whole LWE ciphertexts all at once.
class ResultStore {
public:
  /// The keys must outlive it. Throws an `Error` if they lack one that an encoding needs.
  ResultStore(std::span<const Column> columns, const PreparedKeys &keys);

  /// Each row will be the words of all its columns, once `finish` has returned.
  void begin(std::span<std::vector<Torus>> stored);
  /// The LWE ciphertext of a digit. Any thread may ask.
  Torus *digit(size_t row, size_t index);
  /// Nothing will read or write this group again, in any row.
  void close(size_t group);
  void finish();

  const ResultLayout layout;

private:
  /// A group's ciphertexts in one row.
  struct Whole {
    std::atomic<Torus *> words = nullptr;
    Buffer memory;
  };

  void addWorkers();
  void shrink(size_t row, size_t number, int worker);
  void shrinkWaiting();

  const PreparedKeys &keys;
  /// For each key that packs a column, one for each worker.
  std::map<size_t, std::deque<TraceScratch>> traces;

  std::span<std::vector<Torus>> rows;
  /// Row by row.
  std::vector<Whole> wholes;
  std::mutex allocating;
  std::vector<bool> isClosed;
  /// Groups that are closed, and wait until each thread has one to shrink.
  std::vector<size_t> waiting;
};

} // namespace lutc
