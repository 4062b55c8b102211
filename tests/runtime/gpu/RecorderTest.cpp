#include "runtime/gpu/Recorder.h"

#include <gtest/gtest.h>

namespace lutc::gpu {
namespace {

constexpr size_t words = 1024;

TEST(Recorder, LaunchesIndependentChainsTogetherAndReusesTheirMemory) {
  Recorder recorder;
  for (int chain = 0; chain < 5; ++chain) {
    Address value = recorder.combine({words}, {});
    for (int link = 1; link < 20; ++link)
      value = recorder.combine({words}, {termOf(value, words)});
  }
  Recording recording = std::move(recorder).finish();
  ASSERT_EQ(recording.segments.size(), 1U);
  ASSERT_EQ(recording.segments[0].steps.size(), 20U);
  for (const Step &step : recording.segments[0].steps)
    EXPECT_EQ(step.taskCount, 5U);
  EXPECT_EQ(recording.rowWords, words * 5 * 2);
}

TEST(Recorder, PutsRotationsUnderDifferentKeysSideBySide) {
  Recorder recorder;
  KeyShape keys[2];
  for (const KeyShape &key : keys) {
    StartTask task{recorder.temporary(words), recorder.temporary(words)};
    recorder.start(key, task);
    recorder.turn(Kernel::TurnByCmuxes, key, task);
  }
  Recording recording = std::move(recorder).finish();
  std::vector<bool> beside;
  for (const Step &step : recording.segments.at(0).steps)
    beside.push_back(step.isBeside);
  EXPECT_EQ(beside, (std::vector{false, false, false, true}));
}

} // namespace
} // namespace lutc::gpu
