// `return`, `break` and `continue`, against the same code in C++ on every input.
#include "tests/frontend/Compile.h"

#include "compiler/Interpreter/LutInterpreter.h"

namespace lutc::test {
namespace {

using testing::HasSubstr;

void expectSame(const std::string &body, const std::function<long(long x, long y)> &right) {
  SCOPED_TRACE(body);
  Compiled program("fn main(x: u4, y: u3) -> i16 { " + body + " }");
  ASSERT_TRUE(program.module) << program.diagnostics;
  LutInterpreter interpreter(program.entry());
  for (long x = 0; x < 16; ++x)
    for (long y = 0; y < 8; ++y)
      ASSERT_EQ(interpreter.run({{x}, {y}}).front().get_si(), right(x, y)) << x << " " << y;
}

TEST(Exits, TheFirstReturnWins) {
  expectSame("if x > 9 { return 1; } if y > x { return 2; } if x > 4 { return x; } y",
             [](long x, long y) {
               return x > 9 ? 1 : y > x ? 2 : x > 4 ? x : y;
             });
  expectSame("let v = if x > y { x - y } else { return -1 }; match v { 1 => return 7, 2.. => v }",
             [](long x, long y) { return x <= y       ? -1
                                         : x - y == 1 ? 7
                                                      : x - y; });
  expectSame("if x > 3 { if y > 2 { return 1; } } else if y > 5 { return 2; } else { return 3; } 4",
             [](long x, long y) { return x > 3   ? (y > 2 ? 1 : 4)
                                         : y > 5 ? 2
                                                 : 3; });
  expectSame("if x > 3 && { if y == 1 { return 5; } y > 4 } { 1 } else { 2 }", [](long x, long y) {
    return x > 3 && y == 1 ? 5 : x > 3 && y > 4 ? 1 : 2;
  });
  expectSame("min(x, if y > 3 { return 99 } else { y })",
             [](long x, long y) { return y > 3 ? 99 : std::min(x, y); });
}

TEST(Exits, ReturnRunningTotalsAndCounters) {
  expectSame("let mut s = 0; for i in 0..6 { if x == i { return s; } s += 2 * y + i * x; } s",
             [](long x, long y) {
               long s = 0;
               for (long i = 0; i < 6 && i != x; ++i)
                 s += 2 * y + i * x;
               return s;
             });
  expectSame("let mut n = 0; for i in 0..7 { if x == 2 * i { return n; } if y > i { n += x; } else "
             "if y == i { n -= 1; } } n",
             [](long x, long y) {
               long n = 0;
               for (long i = 0; i < 7 && x != 2 * i; ++i)
                 n += y > i ? x : y == i ? -1 : 0;
               return n;
             });
  expectSame("for i in 0..9 { if i * y >= x { return 3 * i; } } 27", [](long x, long y) {
    long i = 0;
    while (i < 9 && i * y < x)
      ++i;
    return 3 * i;
  });
}

TEST(Exits, NestedLoops) {
  expectSame(R"(let mut n = 0;
      'rows: for i in 0..4 {
          if i == y { continue; }
          for j in 0..4 {
              if j > y { continue 'rows; }
              if i + j == x { break; }
              if i * j > x { break 'rows; }
              if n > 2 * x { return -n; }
              n += j + 1;
          }
          n += 10;
      }
      n)",
             [](long x, long y) {
               long n = 0;
               for (long i = 0; i < 4; ++i) {
                 if (i == y)
                   continue;
                 long j = 0;
                 for (; j < 4 && j <= y && i + j != x; ++j) {
                   if (i * j > x)
                     return n;
                   if (n > 2 * x)
                     return -n;
                   n += j + 1;
                 }
                 n += j < 4 && j > y ? 0 : 10;
               }
               return n;
             });
  expectSame("for i in 0..3 { if x > i { continue; } return i; } y",
             [](long x, long y) { return x < 3 ? x : y; });
  expectSame("let mut a = [0; 4]; let mut n = 0;"
             "for i in 0..4 { if x >> i == 0 { break; } a[n] = y + i; n += 1; } sum(a)",
             [](long x, long y) {
               long total = 0;
               for (long i = 0; i < 4 && x >> i != 0; ++i)
                 total += y + i;
               return total;
             });
}

TEST(Exits, UnderConstantConditionsTheyEndTheUnrolling) {
  Compiled program("fn root(n) { for i in 0..1_000_000_000_000 { if i * i >= n { return i; } } 0 }"
                   "fn odd() { let mut n = 0; for i in 0..9 { if i % 2 == 0 { continue; } n += 1;"
                   "  if n == 3 { break; } } n }"
                   "fn main(x: [u2; root(16)]) -> [u2; odd()] { x[..odd()] }");
  EXPECT_EQ(program.run("x=1,2,3,0"), "[1, 2, 3]");
}

TEST(Exits, WhatTheyChooseIsNoConstant) {
  for (const char *body :
       {"let mut n = 2; for i in 0..2 { if x > 3 { break; } n = 2; } [0; n][0]", "[0; f(x)][0]"})
    EXPECT_THAT(Compiled("fn f(x) { if x > 3 { return 2; } 2 } fn main(x: u4) -> u1 { " +
                         std::string(body) + " }")
                    .diagnostics,
                HasSubstr("an array's length must be a constant"));
}

TEST(Exits, ACounterStaysAConstantInsideItsLoop) {
  expectSame("let mut n = 1; let mut s = 0;"
             "for i in 0..5 { if x < n { break; } s += [y; n].sum(); n += 2; if y == n { break; } "
             "} 100 * n + s",
             [](long x, long y) {
               long n = 1, s = 0;
               for (long i = 0; i < 5 && x >= n; ++i) {
                 s += y * n;
                 if (n += 2; y == n)
                   break;
               }
               return 100 * n + s;
             });
}

TEST(Exits, ResultsTakeTheFinestStep) {
  Compiled program(
      "fn f(x) { if x > 99 { return 0.25; } 2 } fn main(x: u4) -> ufix<3, 2> { 7 / f(x) }");
  EXPECT_EQ(program.run("x=0"), "3.5");
}

TEST(Exits, InATable) {
  Compiled program("lut fn f(x: i4) -> ufix<2, 2> { if x < 0 { return 0; } x.sqrt() }"
                   "fn main(x: i4) -> ufix<2, 2> { f(x) }");
  EXPECT_EQ(program.run("x=-3"), "0");
  EXPECT_EQ(program.run("x=2"), "1.5");
}

TEST(Exits, ALongMatchOfEveryKind) {
  std::string arms;
  for (int i = 0; i < 400; ++i)
    arms += std::to_string(i) + " => " +
            std::array{"return n - 99", "break", "continue", "{ n += 3; }"}[i % 4] + ",";
  std::string body =
      "let mut n = 0; for k in 0..2 { match 25 * x + k * y { " + arms + " _ => {} } n += 1; } n";
  expectSame(body, [](long x, long y) {
    long n = 0;
    for (long k = 0; k < 2; ++k) {
      long arm = (25 * x + k * y) % 4;
      if (arm < 2)
        return arm == 0 ? n - 99 : n;
      n += arm == 3 ? 4 : 0;
    }
    return n;
  });
  EXPECT_TRUE(
      Compiled("fn main(x: u4, y: u3) -> i16 { " + body + " }", {.operations = 20'000}).module);
}

TEST(Exits, WorkGrowsWithTheLoop) {
  for (const char *body :
       {"if x[i] == 0 { break; } a[i] = x[i];", "if x[i] == 0 { return a; } a[i] = x[i];",
        "if x[i] == 0 { continue; } if x[i] == 1 { break; } if x[i] == 2 { return x; } a[i] = "
        "1;"}) {
    Compiled program("fn main(x: [u4; 1000]) -> [u4; 1000] { let mut a = [0; 1000];"
                     "for i in 0..1000 { " +
                         std::string(body) + " } a }",
                     {.operations = 40'000, .steps = 2'000'000});
    EXPECT_TRUE(program.module) << program.diagnostics;
  }
}

} // namespace
} // namespace lutc::test
