#include "runtime/base/Parallel.h"
#include "runtime/base/Error.h"

#include <atomic>
#include <gtest/gtest.h>
#include <latch>

using namespace lutc;

namespace {

struct Parallel : testing::Test {
  Parallel() { setThreadCount(3); }
  ~Parallel() override { setThreadCount(0); }
};

TEST_F(Parallel, VisitsEachIndexOnce) {
  for (size_t count : {0, 1, 2, 1000}) {
    std::vector<std::atomic<int>> visits(count);
    parallelFor(count, [&](size_t index, int) { ++visits[index]; });
    for (const std::atomic<int> &times : visits)
      EXPECT_EQ(times, 1);
  }
}

TEST_F(Parallel, RunsOnDistinctWorkersAtOnce) {
  std::latch allStarted(3);
  std::atomic<unsigned> workers = 0;
  parallelFor(3, [&](size_t, int worker) {
    workers |= 1u << worker;
    allStarted.arrive_and_wait();
  });
  EXPECT_EQ(workers, 7u);
}

TEST_F(Parallel, AnInnerLoopStaysOnItsThread) {
  std::atomic<int> calls = 0;
  parallelFor(
      3, [&](size_t, int) { parallelFor(5, [&](size_t, int inner) { calls += inner == 0; }); });
  EXPECT_EQ(calls, 15);
}

TEST_F(Parallel, CarriesAnExceptionOut) {
  auto failSome = [](size_t index, int) {
    if (index % 7 == 3)
      throw Error("failed");
  };
  EXPECT_THROW(parallelFor(100, failSome), Error);
}

} // namespace
