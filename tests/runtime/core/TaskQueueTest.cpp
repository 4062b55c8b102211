#include "runtime/base/TaskQueue.h"

#include "runtime/base/Error.h"
#include "runtime/base/Parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <random>
#include <thread>

namespace lutc {
namespace {

TEST(TaskQueue, GivesTheResultsOfRunningInOrderThoughCellsAreUsedAgain) {
  ScopedThreadCount threads(4);
  constexpr size_t cellCount = 12;
  std::mt19937 random(1);
  TaskQueue queue(cellCount);
  std::array<uint64_t, cellCount> cells{1, 2, 3}, expected = cells;
  for (int round = 0; round < 5; ++round) {
    for (uint64_t i = 0; i < 400; ++i) {
      size_t out = random() % cellCount, a = random() % cellCount, b = random() % cellCount;
      expected[out] = 3 * expected[a] + 5 * expected[b] + i;
      queue.reads(a);
      queue.reads(b);
      queue.writes(out);
      queue.add(1, [=, &cells](size_t, int) {
        uint64_t first = cells[a];
        std::this_thread::yield();
        cells[out] = 3 * first + 5 * cells[b] + i;
      });
    }
    queue.run();
    EXPECT_EQ(cells, expected);
    EXPECT_EQ(queue.size(), 0U);
  }
}

TEST(TaskQueue, StartsALaterTaskWhileAnEarlierOneWaits) {
  ScopedThreadCount threads(2);
  TaskQueue queue(2);
  std::latch met(2);
  std::atomic<int> ended = 0;
  auto meet = [&](size_t, int) {
    met.arrive_and_wait();
    ++ended;
  };
  queue.writes(0);
  queue.add(1, meet);
  queue.reads(0);
  queue.add(1, [&](size_t, int) { EXPECT_GE(ended++, 1); });
  queue.writes(1);
  queue.add(1, meet);
  queue.run();
  EXPECT_EQ(ended, 3);
}

TEST(TaskQueue, RethrowsAWorkersErrorAndStartsNothingThatDependsOnIt) {
  ScopedThreadCount threads(3);
  TaskQueue queue(1);
  std::latch met(3);
  std::atomic<int> later = 0;
  queue.writes(0);
  queue.add(3, [&](size_t, int worker) {
    met.arrive_and_wait();
    if (worker == 2)
      throw Error("stop");
  });
  auto addReaders = [&] {
    queue.reads(0);
    queue.add(5, [&](size_t, int) { ++later; });
  };
  addReaders();
  EXPECT_THROW(queue.run(), Error);
  EXPECT_EQ(later, 0);
  addReaders();
  queue.run();
  EXPECT_EQ(later, 5);
}

} // namespace
} // namespace lutc
