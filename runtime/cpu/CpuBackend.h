// Runs batches on the processor's threads, across jobs and rows at once.
#pragma once

#include "runtime/base/TaskQueue.h"
#include "runtime/bootstrap/Extraction.h"
#include "runtime/cpu/CpuKeys.h"
#include "runtime/cpu/ResultStore.h"

#include <deque>

namespace lutc {

/// How many groups to cut `jobs` into, so that none is larger than `limit` and, where there are
/// enough jobs, every thread gets as many groups.
size_t groupCount(size_t jobs, size_t limit, size_t threads);

class CpuBackend final : public Backend {
public:
  /// How many rotations share one pass over the key. More would fall out of the cache.
  static constexpr size_t rotationGroup = 8;
  static constexpr size_t keySwitchGroup = KeySwitchScratch::batch;

  CpuBackend(const lutc_entry &entry, const PreparedKeys &keys,
             std::span<const Column> resultColumns, size_t expectedRows);

  size_t rowsAtOnce() const override { return capacity; }
  void begin(std::span<Ciphertexts> stored, std::span<const RowInputs> given) override;
  void runBatch(abi::Batch batch) override;
  void finish() override;

private:
  /// Equal cells, the same number for each row.
  struct Pool {
    size_t cellsPerRow = 0;
    size_t cellWords = 0;
    Buffer memory;

    size_t rowWords() const { return cellsPerRow * cellWords; }
    std::span<Torus> cell(size_t row, size_t index, size_t length) {
      return {memory.data<Torus>() + row * rowWords() + index * cellWords, length};
    }
  };

  struct Worker {
    CpuPrimitives primitives;
    /// The sums that a group of key switches reads, or the results of a group of rotations.
    std::vector<Torus> group;
    std::vector<Tap> taps;
    std::vector<LweView> entries;
    std::vector<DiagramBit> bits;
  };

  /// A job on one row.
  struct Task {
    abi::Reader job{nullptr, nullptr};
    size_t row = 0;
    /// Counts the key switches of a row.
    size_t serial = 0;
  };

  void addWorkers();
  const SecretParameters &secret(int index) const { return keys.parameters.secrets[index]; }
  /// An operand or an output.
  Torus *lwe(size_t row, uint32_t index);
  std::byte *bit(size_t row, uint32_t index);
  /// Adds some operands to the worker's entries.
  void gather(Worker &worker, size_t row, abi::Words operands, const SecretParameters &under);
  /// Computes words `first` up to `last` of a sum whose body is word `body`.
  void sumTerms(Torus *out, size_t row, const abi::Terms &terms, size_t first, size_t last,
                size_t body);

  /// Tells the queue which cells a job uses.
  void noteCells(const abi::Stage &stage, Task task);
  void runQueue();
  void addStage(const abi::Stage &stage);
  template <size_t Limit, class Body>
  void forEachGroup(const abi::Stage &stage, Body body);
  using JobRunner = void (CpuBackend::*)(Task task, size_t key, Worker &worker);
  void forEachJob(const abi::Stage &stage, JobRunner run);
  void addLinearStage(const abi::Stage &stage);
  void runLinearJob(Task task, size_t first, size_t last);
  void switchKeys(std::span<const Task> tasks, size_t key, Worker &worker);
  void packTable(Task task, size_t key, Worker &worker);
  void rotateTables(std::span<const Task> tasks, size_t key, Worker &worker);
  void extractAll(size_t row, const abi::Extracts &extracts, GlweView from, size_t words,
                  Worker &worker);
  void readInput(Task task, size_t under, Worker &worker);
  void multiply(Task task, size_t key, Worker &worker);
  void readInputBit(Task task, size_t key, Worker &worker);
  void makeBit(Task task, size_t key, Worker &worker);
  GlweView leaf(size_t row, const abi::DiagramJob &job, size_t index, const SecretParameters &ring,
                GlweRef spare);
  void followDiagram(Task task, size_t key, Worker &worker);

  const PreparedKeys &keys;
  ResultStore results;
  size_t capacity = 1;
  Pool slots, selectors, tables, bits;
  std::vector<Worker> workers;
  std::span<const RowInputs> rows;
  size_t keySwitchCount = 0;
  TaskQueue queue;
  /// For each `CellKind`, where its cells start among those of a row; and then their count.
  std::array<size_t, 5> firstCells{};
  /// The words of the stages in the queue.
  std::deque<std::vector<uint32_t>> waitingStages;
};

} // namespace lutc
