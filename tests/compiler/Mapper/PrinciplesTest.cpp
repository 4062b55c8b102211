// What a program's cost must not depend on, in predicted times, over seeded sizes and widths.
#include "tests/compiler/Mapper/Optimized.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <random>

using namespace lutc;

namespace {

/// The search is local, so two spellings may end a little apart.
constexpr double searchSlack = 1.15;

double secondsOf(const std::string &source, unsigned threads = 1) {
  Optimized optimized(source);
  return planProgram(*optimized.module, {.threads = threads}).alternatives[0].seconds;
}

/// Takes a body that reads `a` and `b`, or `_x` as an index. `{0}` is their length.
class Principle : public testing::TestWithParam<const char *> {
protected:
  int between(int lo, int hi) { return lo + int(random() % (hi - lo + 1)); }

  /// With `b` declared by `second`, if that is not empty.
  std::string program(const std::string &first, const std::string &second, const char *body) const {
    return llvm::formatv("fn main(a: [{1}; {0}], _x: int<0, {0} - 1>{2}) -> i64 {{ {3} }", length,
                         first, second.empty() ? "" : ", b: " + second,
                         llvm::formatv(false, body, length));
  }
  std::string arrayOf(const std::string &type) const {
    return llvm::formatv("[{0}; {1}]", type, length);
  }

  std::mt19937_64 random{std::hash<std::string>()(GetParam()) + GTEST_FLAG_GET(random_seed)};
  int length = between(12, 48);
};

using PublicOperand = Principle;

TEST_P(PublicOperand, CostsAboutWhatAConstantDoesAndNoMoreThanAnEncryptedOne) {
  int bits = between(2, 12);
  std::string type = "u" + std::to_string(bits);
  std::vector<std::string> values(length);
  for (std::string &value : values)
    value = std::to_string(between(1, (1 << bits) - 1) | 1);
  double constant =
      secondsOf("const b = [" + llvm::join(values, ", ") + "];" + program(type, "", GetParam()));
  double known = secondsOf(program(type, "public " + arrayOf(type), GetParam()));
  SCOPED_TRACE(arrayOf(type));
  EXPECT_LE(known, 4 * constant);
  EXPECT_LE(known, searchSlack * secondsOf(program(type, arrayOf(type), GetParam())));
}

INSTANTIATE_TEST_SUITE_P(
    Mapper, PublicOperand,
    testing::Values("dot(a, b)", "b[_x]", "(a[0] * b[0] + b[1]) % 251",
                    "sum([for i in 0..12 {{ a[i] << 3 * i }]) / (b[0] << 20 | b[1])", "a[0] * b[0]",
                    "sum([for i in 0..{0} {{ popcount(a[i] ^ b[i]) }])",
                    "sum([for i in 0..{0} {{ (a[i] < b[i]) as u1 }])"));

using NarrowerType = Principle;

TEST_P(NarrowerType, CostsNoMoreThanAWiderOne) {
  int bits = between(2, 5);
  double before = 0;
  for (const std::string &type :
       {std::string("u1"), std::string("int<0, 2>"), "u" + std::to_string(bits)}) {
    double seconds = secondsOf(program(type, arrayOf(type), GetParam()));
    EXPECT_LE(std::exchange(before, seconds), searchSlack * seconds) << arrayOf(type);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Mapper, NarrowerType,
    testing::Values("dot(a, b)", "a[_x]", "max(a)", "(a == b) as u1",
                    "sum([for i in 0..{0} {{ (a[i] - b[i]) * (a[i] - b[i]) }])"));

/// The two spellings have a `~` between them.
using AccumulatingLoop = Principle;

TEST_P(AccumulatingLoop, CostsWhatTheBuiltInDoesOnOneThreadAndOnMany) {
  std::string type = "u" + std::to_string(between(3, 8));
  auto [loop, builtIn] = llvm::StringRef(GetParam()).split('~');
  for (unsigned threads : {1, 64})
    EXPECT_LE(secondsOf(program(type, arrayOf(type), loop.str().c_str()), threads),
              searchSlack * secondsOf(program(type, arrayOf(type), builtIn.str().c_str()), threads))
        << arrayOf(type) << " on " << threads;
}

INSTANTIATE_TEST_SUITE_P(
    Mapper, AccumulatingLoop,
    testing::Values("let mut n = 0; for i in 0..{0} {{ if a[i] > 2 {{ n += b[i]; } } n"
                    "~sum([for i in 0..{0} {{ if a[i] > 2 {{ b[i] } else {{ 0 } }])",
                    "let mut n = 0; for v in a {{ if v > 5 {{ n += 2; } else if v > 2 {{ if v != 4 "
                    "{{ n -= 1; } } } n"
                    "~sum([for v in a {{ if v > 5 {{ 2 } else if v > 2 {{ if v != 4 {{ -1 } else "
                    "{{ 0 } } else {{ 0 } }])",
                    "let mut best = 0; for v in a {{ if v > best {{ best = v; } } best~max(a)",
                    "let mut hit = false; for v in a {{ if v == b[0] {{ hit = true; } } hit as u1"
                    "~(sum([for i in 0..{0} {{ (a[i] == b[0]) as u1 }]) > 0) as u1"));

} // namespace
