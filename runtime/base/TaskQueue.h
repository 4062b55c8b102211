// Runs tasks as soon as their operands are ready, with the results of running them in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace lutc {

/// A task is ready once all are done up to the last that it conflicts with. That waits a little
/// longer than it must, but takes only two numbers for each cell of memory.
class TaskQueue {
public:
  using Body = std::function<void(size_t index, int worker)>;

  explicit TaskQueue(size_t cellCount = 0) : cells(cellCount) {}

  /// These name the cells of the next call of `add`.
  void reads(size_t cell) { read.push_back(cell); }
  void writes(size_t cell) { written.push_back(cell); }
  /// Adds `count` tasks that may run side by side. `worker` is as in `parallelFor`.
  void add(size_t count, Body body);

  size_t size() const { return tasks.size(); }
  /// Runs all, on `threadCount()` threads, and empties the queue. After an exception no further
  /// task starts, and it is rethrown here.
  void run();
  void clear();

private:
  /// How many tasks, of all that were ever added, must be done before it is read or written.
  struct Cell {
    uint64_t beforeRead = 0, beforeWrite = 0;
  };

  struct Task {
    /// In the order of adding, and how many must be done before it.
    size_t position, after;
    size_t body, index;
  };

  std::vector<Cell> cells;
  std::vector<size_t> read, written;
  std::vector<Body> bodies;
  std::vector<Task> tasks;
  /// The tasks that have left the queue.
  uint64_t past = 0;
};

} // namespace lutc
