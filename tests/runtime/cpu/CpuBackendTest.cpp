// What all back ends must do is tested in tests/runtime/gpu/BackendTest.cpp.
#include "runtime/cpu/CpuBackend.h"

#include <gtest/gtest.h>

namespace lutc {
namespace {

TEST(CpuBackend, GivesEachThreadAsManyGroups) {
  EXPECT_EQ(groupCount(1, 8, 2), 1U);
  EXPECT_EQ(groupCount(8, 8, 1), 1U);
  EXPECT_EQ(groupCount(8, 8, 2), 2U);
  EXPECT_EQ(groupCount(3, 8, 16), 3U);
  EXPECT_EQ(groupCount(17, 8, 2), 4U);
  EXPECT_EQ(groupCount(64, 8, 2), 8U);
}

TEST(CpuBackend, RunsNoMoreRowsAtOnceThanFitInMemory) {
  PreparedKeys keys{.parameters = {.secrets = {{.rank = 1, .degree = 2048}}}};
  lutc_entry narrow{.slot_count = 1}, wide{.slot_count = 9000};
  EXPECT_EQ(CpuBackend(narrow, keys, {}, 5).rowsAtOnce(), 5U);
  EXPECT_LT(CpuBackend(narrow, keys, {}, 1000000).rowsAtOnce(), 100000U);
  EXPECT_EQ(CpuBackend(wide, keys, {}, 5).rowsAtOnce(), 1U);
  Column large{"",
               {.kind = Shape::Kind::Array, .length = 9000, .members = {{.range = {0, 1}}}},
               {.digitBits = 1, .phaseBits = 2}};
  EXPECT_EQ(CpuBackend(narrow, keys, {&large, 1}, 5).rowsAtOnce(), 1U);
}

} // namespace
} // namespace lutc
