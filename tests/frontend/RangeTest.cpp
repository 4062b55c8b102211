// What the front end proves.
#include "tests/frontend/Compile.h"

#include "compiler/Interpreter/LutInterpreter.h"

namespace lutc::test {
namespace {

struct Case {
  std::string body;
  int lo, hi;
};

/// The body must fit `int<lo, hi>`, and stay inside each proved range on every input.
void expectProved(std::initializer_list<Case> cases) {
  for (const auto &[body, lo, hi] : cases) {
    SCOPED_TRACE(body);
    Compiled program("const T = [5, 6, 7]; fn f(v: u2) { v } fn main(x: i5, y: u3) -> int<" +
                     std::to_string(lo) + ", " + std::to_string(hi) + "> { " + body + " }");
    ASSERT_TRUE(program.module) << program.diagnostics;
    LutInterpreter interpreter(program.entry());
    for (int x = -16; x < 16; ++x)
      for (int y = 0; y < 8; ++y)
        ASSERT_TRUE((Range{lo, hi}.contains(interpreter.run({{x}, {y}}).front())));
  }
}

TEST(Ranges, Operators) {
  expectProved({{"x + y", -16, 22},
                {"x * y", -112, 105},
                {"x * x", 0, 256},
                {"(x - y) * (x - y)", 0, 529},
                {"x / (y + 2)", -8, 7},
                {"x % (y + 1)", -7, 7},
                {"y % x", 0, 7},
                {"x << y", -2048, 1920},
                {"x >> y + 1", -8, 7},
                {"x & y", 0, 7},
                {"x ^ y", -16, 15},
                {"abs(x)", 0, 16},
                {"sign(y)", 0, 1},
                {"clamp(x, y, 9)", 0, 9},
                {"saturate<i8>(x * 0.25)", -4, 4},
                {"div<i8>(x, y + 2)", -8, 8},
                {"div<i8>(y * 0.25, x)", -2, 2},
                {"y as i8", 0, 7},
                {"popcount(y)", 0, 3},
                {"rotl<u3>(y, x)", 0, 7},
                {"T[y & 1]", 5, 6},
                {"let z: i16 = y; z", 0, 7},
                {"argmax([x, y, 3])", 0, 2}});
}

TEST(Ranges, ConditionsNarrow) {
  expectProved(
      {{"if y < 3 { T[y] } else { 0 }", 0, 7},
       {"if 3 <= y { y } else { T[y] }", 3, 7},
       {"if x >= 0 && x < 3 { T[x] } else { 5 }", 5, 7},
       {"if x >= 0 && y < 3 && x < 3 { T[x] + T[y] } else { 10 }", 10, 14},
       {"if x < 0 || x > 2 { 5 } else { T[x] }", 5, 7},
       {"if !(y > 2) { T[y] } else { 5 }", 5, 7},
       {"(y < 3 && T[y] == 6) as u1", 0, 1},
       {"(y > 2 || T[y] == 6) as u1", 0, 1},
       {"if y >= 0 && y < 5 { 0 } else { T[y - 5] }", 0, 7},
       {"if y != 0 { y - 1 } else { 0 }", 0, 6},
       {"if x == 2 { T[x] } else { 7 }", 7, 7},
       {"if y < 2.5 { T[y] } else { 5 }", 5, 7},
       {"if y < 4 { f(y) } else { 0 }", 0, 3},
       {"if x < 0 { 0 } else if x > 9 { 9 } else { x }", 0, 9},
       {"let mut z = x; if z > 9 { z = 9; } if z < 0 { z = 0; } z", 0, 9},
       {"let mut z = x; if y > 0 { if z < 0 { z = 0; } z = z * z; } else { z = 1; } z", 0, 225},
       {"let z = x + y; if z < 3 && z > -1 { T[z] } else { 5 }", 5, 7},
       {"let a = [x, y]; if a[1] < 3 { T[a[1]] } else { 5 }", 5, 7},
       {"match x { 0..=2 => T[x], _ => 5 }", 5, 7},
       {"let z = y - y; if z >= 0 && z < 3 { T[z] } else { 5 }", 5, 7},
       {"let mut z = y - y; if z < 0 { z = 0; } z", 0, 7},
       {"match y { 0 => 0, _ => y - 1 }", 0, 6}});
}

TEST(Ranges, ComparisonsBoundDifferences) {
  expectProved(
      {{"if y <= x { x - y } else { 0 }", 0, 15},
       {"if x > y { x - y - 1 } else { 0 }", 0, 14},
       {"if x < y { y - x } else { x - y }", 0, 23},
       {"if x == y { T[x - y] } else { 5 }", 5, 5},
       {"if !(x < y) && x - y < 3 { T[x - y] } else { 5 }", 5, 7},
       {"if x > y || x == y { x - y } else { 0 }", 0, 15},
       {"if 2 * y + 1 <= x { x - y - y } else { 1 }", 1, 15},
       {"if y * y <= x { x - y * y } else { 0 }", 0, 15},
       {"if y * 0.5 <= x { (x - y * 0.5) as i8 } else { 0 }", 0, 15},
       {"let d = x - y; if y <= x { d } else { 0 }", 0, 15},
       {"let mut d = x - y; if x < y { d = 0; } d", 0, 15},
       {"let mut z = x; if z >= y { z -= y; } else { z = 0; } z", 0, 15},
       {"let a = [(x, y)]; if a[0].1 <= a[0].0 { a[0].0 - a[0].1 } else { 0 }", 0, 15},
       {"let z = x & 7; if x >= z && z >= y { x - y } else { 0 }", 0, 15},
       {"if (x, 1) < (y, 2) { y - x } else { x - y }", 0, 23},
       {"y - min(x, y)", 0, 23},
       {"x - x.min(y)", 0, 15},
       {"max(x, y) - y", 0, 15},
       {"max(x, y) - min(x, y)", 0, 31},
       {"y - min(y, x + 99)", 0, 0},
       {"x + y - x", 0, 7},
       {"match y <= x { true => x - y, false => y - x }", 0, 23},
       {"let z = y - x; if z < y { 0 } else { z - y }", 0, 16},
       {"let mut z = y; for i in 0..40 { z -= min(z, x & i); } z", 0, 7},
       {"let mut z = y; for i in 0..40 { if z < x & i { return 0; } z -= x & i; } z", 0, 7},
       {"x - min(3, x, y)", 0, 15},
       {"y - clamp(x, 0, y)", 0, 7}});
}

TEST(Ranges, HoldAfterAnExit) {
  expectProved({{"if x < y { return 0; } x - y", 0, 15},
                {"if y < 3 {} else { return 5; } T[y]", 5, 7},
                {"if x < 0 { return 5; } else if x > 2 { return 5; } T[x]", 5, 7},
                {"match y { 3.. => return 5, _ => {} } T[y]", 5, 7},
                {"let a = [y, y ^ 1]; for v in a { if v > 2 { return 5; } } T[a[0]]", 5, 7},
                {"let mut n = y; for i in 0..3 { if n < x + 16 { break; } n -= x + 16; } n", 0, 7},
                {"let mut n = 5; for i in 0..3 { if y > i { continue; } n = T[y]; } n", 5, 7},
                {"let mut n = y; for i in 0..1 { if n > 2 { n = 2; continue; } } T[n]", 5, 7}});
}

TEST(Ranges, DeadBranchesHaveNoRangeErrors) {
  expectProved(
      {{"if y > 7 { T[x] + f(x) + (1 << x) + popcount(x) + rotl<u2>(x, 1) } else { y }", 0, 7},
       {"if y > 4 && y < 2 { let z: [u1; 2] = [x, y]; z[0] } else { y }", 0, 7},
       {"if y < 2 { if y > 4 { T[y + 9] } else { 1 } } else { 0 }", 0, 1},
       {"let mut z = y; if y == 9 { for i in 0..20 { z = z * z; } } z", 0, 7},
       {"match y { 8..=20 => T[y], _ => 1 }", 1, 1}});
}

TEST(Ranges, NarrowingEndsWithItsBranchOrVariable) {
  for (const char *body :
       {"let a = if y < 3 { y } else { 0 }; T[y]",
        "let mut z = y; if z < 3 { z = x; T[z] } else { 0 }",
        "if y < 3 || x < 0 { T[y] } else { 0 }", "if y > 2 && x < 0 { 0 } else { T[y] }",
        "let mut z = y; if z < 3 && { z = y + 1; true } { T[z] } else { 0 }",
        "for i in 0..2 { if y > 2 { break; } } T[y]",
        "for i in 0..2 { if y > 2 { continue; } } T[y]", "if x > 0 { if y > 2 { return 0; } } T[y]",
        "for i in 0..2 { if x > 0 { break; } if y > 2 { return 0; } } T[y]",
        "let mut z = x; if z <= y && y - z < 3 { z += 1; T[y - z] } else { 0 }",
        "let a = if x <= y && y - x < 3 { y - x } else { 0 }; T[y - x]"}) {
    Compiled program("const T = [5, 6, 7]; fn main(x: i5, y: u3) -> u3 { " + std::string(body) +
                     " }");
    EXPECT_THAT(program.diagnostics, testing::HasSubstr("the indexes of 'T' are 0 to 2")) << body;
  }
}

TEST(Ranges, NarrowedValuesAreRightWhereTheyCount) {
  Compiled program("fn main(x: i5, y: u3) -> i12 { let mut z = x;"
                   "  if y > 1 && z > -4 { if z > y { z = y; } else if z != -3 { z = z * z + y; } }"
                   "  else { z = if z < 0 { -z } else { z % 5 }; } z }");
  LutInterpreter interpreter(program.entry());
  for (int x = -16; x < 16; ++x)
    for (int y = 0; y < 8; ++y) {
      int inner = x > y ? y : x != -3 ? x * x + y : x;
      int expected = y > 1 && x > -4 ? inner : x < 0 ? -x : x % 5;
      EXPECT_EQ(interpreter.run({{x}, {y}}).front().get_si(), expected) << x << " " << y;
    }
}

} // namespace
} // namespace lutc::test
