// Named types, methods, patterns, the order of tuples, and the built-ins of the library.
#include "tests/frontend/Compile.h"

#include "compiler/Interpreter/LutInterpreter.h"

#include <random>

namespace lutc::test {
namespace {

const std::string dates = R"(
    type Year = int<1990, 2030>;
    #[derive(Clone, Copy, PartialEq)]
    pub struct Date { pub year: Year, day: u5 }
    enum Work { Office, Shift, Field }
    impl Date {
        const FIRST: Self = Self { year: Year::MIN, day: 0 };
        fn new(year: Year) -> Self { Self { year, ..Self::FIRST } }
        fn later(mut self, n: u5) -> Date { self.day = (self.day + n).min(31); self }
    }
    impl Work { fn is_outside(self) -> bool { self == Self::Field } }
)";

TEST(NamedTypes, AreBuiltReadAndAssigned) {
  Compiled program(dates +
                   R"(fn main(d: Date, w: Work, i: u1) -> (Date, [Date; 2], bool, u2, Work) {
      let mut both = [d, Date::new(2001).later(3)];
      both[i].day = 9;
      let Date { year, .. } = both[1 - i];
      let next = if w.is_outside() { Work::Office } else { [Work::Shift, Work::Field][i] };
      (Date { day: 1, year }, both, both[0] == d, w as u2, next)
  })");
  EXPECT_EQ(program.run("d.year=1999 d.day=4 w=Field i=1"),
            R"([{"year": 1999, "day": 1}, [{"year": 1999, "day": 4}, {"year": 2001, "day": 9}], )"
            R"(true, 2, "Office"])");
  EXPECT_EQ(program.run("d={year:1999,day:4} w=shift i=0"),
            R"([{"year": 2001, "day": 1}, [{"year": 1999, "day": 9}, {"year": 2001, "day": 3}], )"
            R"(false, 1, "Shift"])");
}

TEST(NamedTypes, AFieldRoundsItsLiteralAndKeepsItsStep) {
  Compiled program("struct S { r: ufix<2, 3> } const C = S { r: 0.3 };"
                   "lut fn f(x: u2) -> ufix<4, 3> { x * C.r }"
                   "fn main(x: u2) -> (ufix<5, 3>, ufix<4, 3>) { (3 / S { r: x }.r, f(x)) }");
  EXPECT_EQ(program.run("x=2"), "[1.5, 0.5]");
}

TEST(NamedTypes, TheirWordsAreStillNames) {
  Compiled program(
      "const enum = 2; fn impl(self) { self + enum }"
      "fn main(type: u2, struct: bool) -> u3 { if struct { type } else { impl(type) } }");
  EXPECT_EQ(program.run("type=1 struct=false"), "3");
}

TEST(NamedTypes, ABraceAfterAConditionOpensItsBody) {
  Compiled program(
      "struct S { a: u4 } fn main(a: u4, b: bool) -> (u4, u4, u4, u4) {"
      "  let mut n = 0; for S { a } in [S { a }] { n = a; }"
      "  (if b { a } else { 0 }, if (S { a }) == S { a: 3 } { n } else { 0 },"
      "   match a as int<0, 9> { 0 => S { a }.a, 1.. => 2 }, if a > { 1 } + n { a } else { 4 }) }");
  EXPECT_EQ(program.run("a=3 b=true"), "[3, 3, 2, 4]");
}

TEST(Methods, OwnFunctionsHideBuiltInFunctionsButNotMethods) {
  Compiled program("fn min(a, b) { a.min(b) + 1 } fn sort(a) { 7 } fn len(a) { 0 }"
                   "fn main(x: [u4; 3]) -> (u5, u3, u2, u4, u2) {"
                   "  (min(x[0], 2), sort(x), x.len(), x.sort()[0], x.sum().saturate::<u2>()) }");
  EXPECT_EQ(program.run("x=9,4,5"), "[3, 7, 3, 4, 3]");
}

TEST(Patterns, NeedNoWildcardIfTheyCoverTheRange) {
  Compiled program(dates + R"(fn main(x: i4, b: bool, w: Work) -> (u3, u3, u3) {
      (match x { 1..4 => 1, ..=0 => 0, 4.. => x - 4 },
       match (b, w) { (true, Work::Office | Work::Shift) => 1, (_, Work::Field) => 2, (false, _) => 3 },
       if x < 0 { 7 } else { match x { 0 => 0, 1..=7 if b => 1, 1..=7 => 2 } })
  })");
  EXPECT_EQ(program.run("x=-8 b=true w=Shift"), "[0, 1, 7]");
  EXPECT_EQ(program.run("x=3 b=true w=Field"), "[1, 2, 1]");
  EXPECT_EQ(program.run("x=7 b=false w=Office"), "[3, 3, 2]");
}

TEST(Patterns, ANewNameHoldsTheSubjectButAConstantIsCompared) {
  Compiled program("const two = 2; fn main(x: u4) -> (u4, u4) {"
                   "  (match x { 0 => 9, n if n > 9 => n - 10, n => [1, 2][(n - 1) as usize % 2] },"
                   "   match x { two => two + 1, _ => 0 }) }");
  EXPECT_EQ(program.run("x=12"), "[2, 0]");
  EXPECT_EQ(program.run("x=2"), "[2, 3]");
}

TEST(Patterns, ANewNameHidesALocalUnlessItWouldHideTheLaterArms) {
  Compiled program("fn main(x: u4, b: bool) -> (u4, u4, u4, u4) { let n = 3;"
                   "  (match x { n if n > 9 => n, _ => 0 }, match x { 0 => 0, x => x - 1 },"
                   "   match x { n => 1, _ => 2 },"
                   "   match (b, (x, x)) { (true, (n, 9..)) => n - 9, (_, (_, m)) => m }) }");
  EXPECT_EQ(program.run("x=12 b=true"), "[12, 11, 2, 3]");
  EXPECT_EQ(program.run("x=3 b=true"), "[0, 2, 1, 3]");
  EXPECT_EQ(program.run("x=12 b=false"), "[12, 11, 2, 12]");
}

TEST(Spellings, ReferencesAndSuffixesChangeNothing) {
  Compiled program(R"(pub const K: u8 = 0xF0u8;
      struct S { a: [u4; 2] }
      impl S { fn total(&self) -> u5 { self.a.iter().copied().sum::<u5>() } }
      fn twice(x: &u4) -> u5 { 2_usize * *x }
      fn main(s: S) -> (u5, u7, i9) {
          let mut n = 0u8;
          for &x in &s.a { n += twice(&x) & &7; }
          (s.clone().total(), n, -128i8 + K)
      })");
  EXPECT_EQ(program.run("s.a=3,9"), "[12, 8, 112]");
}

TEST(Spellings, ArraysServeAsIterators) {
  Compiled program(R"(fn main(a: [u4; 3], x: u4) -> (u7, [(u4, u2); 2], bool, u4) {
      let mut weighted = 0;
      for (i, v) in a.iter().rev().enumerate() { weighted += [1, 2, 4][i] * v; }
      let [first, _, last] = a;
      (weighted, a.iter().zip([3, 2]), a.contains(&x), first.abs_diff(last))
  })");
  EXPECT_EQ(program.run("a=1,5,9 x=5"), "[23, [[1, 3], [5, 2]], true, 8]");
  EXPECT_EQ(program.run("a=9,0,1 x=5"), "[37, [[9, 3], [0, 2]], false, 8]");
}

TEST(Spellings, RangesGoBackwardAndInSteps) {
  auto digitsOf = [](const std::string &range) {
    return Compiled("fn main() -> u32 { let mut n = 0; for i in " + range +
                    " { n = 10 * n + i; } n }")
        .run("");
  };
  EXPECT_EQ(digitsOf("(1..4)"), "123");
  EXPECT_EQ(digitsOf("(1..=4).rev()"), "4321");
  EXPECT_EQ(digitsOf("(1..9).step_by(3)"), "147");
  EXPECT_EQ(digitsOf("(1..9).rev().step_by(3)"), "852");
  EXPECT_EQ(digitsOf("(1..9).step_by(3).rev()"), "741");
  EXPECT_EQ(digitsOf("(4..2).rev().step_by(2)"), "0");
}

TEST(Spellings, ARangeThatContainsAValueNarrowsIt) {
  Compiled program("fn main(x: u4, top: u2) -> (u2, bool, bool) {"
                   "  (if (4..8).contains(&x) { x - 4 } else { 0 }, (..=top).contains(&x),"
                   "   (top + 1..).contains(&x)) }");
  EXPECT_EQ(program.run("x=7 top=3"), "[3, false, true]");
  EXPECT_EQ(program.run("x=8 top=0"), "[0, false, true]");
  EXPECT_EQ(program.run("x=3 top=3"), "[0, true, false]");
}

TEST(Spellings, SortingAndAssigningInPlace) {
  Compiled program(R"(fn main(mut a: [[u4; 3]; 2], i: u1, b: bool) -> ([[u4; 3]; 2], u4, u4) {
      let (mut p, mut q) = (1, 2);
      if b { a[i].sort(); (p, q) = (q, p + q); }
      for j in 0..2 { (a[0][j], a[1][j]) = (a[1][j], a[0][j]); if b { break; } }
      (a, p, q)
  })");
  EXPECT_EQ(program.run("a=[[3,2,1],[9,8,7]] i=1 b=true"), "[[[7, 2, 1], [3, 8, 9]], 2, 3]");
  EXPECT_EQ(program.run("a=[[3,2,1],[9,8,7]] i=1 b=false"), "[[[9, 8, 1], [3, 2, 7]], 1, 2]");
}

TEST(Order, CanBeDerived) {
  Compiled program("#[derive(PartialEq, PartialOrd)] enum Size { Small, Large }"
                   "#[derive(PartialOrd)] struct Box { size: Size, kilos: u4 }"
                   "fn main(a: Box, b: Box) -> (bool, bool) { (a < b, a.size >= Size::Large) }");
  EXPECT_EQ(program.run("a={size:Small,kilos:9} b={size:Large,kilos:1}"), "[true, false]");
  EXPECT_EQ(program.run("a={size:Large,kilos:9} b={size:Large,kilos:1}"), "[false, true]");
  EXPECT_EQ(program.run("a={size:Large,kilos:0} b={size:Large,kilos:1}"), "[true, true]");
}

TEST(Order, IsThatOfADictionary) {
  Compiled program(
      "fn main(a: (i2, [u1; 2], bool), b: (i2, [u1; 2], bool)) -> (bool, bool, bool, bool) {"
      "  (a < b, a <= b, a > b, a >= b) }");
  LutInterpreter interpreter(program.entry());
  auto leavesOf = [](int n) { return Leaves{(n >> 3) - 2, n >> 2 & 1, n >> 1 & 1, n & 1}; };
  for (int a = 0; a < 32; ++a)
    for (int b = 0; b < 32; ++b)
      ASSERT_EQ(interpreter.run({leavesOf(a), leavesOf(b)}),
                (Leaves{int(a < b), int(a <= b), int(a > b), int(a >= b)}));
}

TEST(Order, TakesDecimalsAndWideMembers) {
  Compiled program(
      "fn main(x: u200, y: ufix<1, 2>, z: i200) -> bool { (x, y, z, 0.1) < (5, 0.5, -1, y) }");
  EXPECT_EQ(program.run("x=5 y=0.5 z=-1"), "true");
  EXPECT_EQ(program.run("x=5 y=0.5 z=0"), "false");
  EXPECT_EQ(program.run("x=5 y=0.75 z=-9"), "false");
  EXPECT_EQ(program.run("x=4 y=1.75 z=9"), "true");
}

TEST(Library, RootsLogarithmsAndPowers) {
  Compiled program(
      "fn main(x: int<0, 1100>) -> (int<0, 33>, int<0, 10>, int<-166375000, 166375000>, u1) {"
      "  (isqrt(x), x.ilog2(), pow(x - 550, 3), pow(x, 0)) }");
  ASSERT_TRUE(program.module) << program.diagnostics;
  LutInterpreter interpreter(program.entry());
  for (long x = 0; x <= 1100; ++x)
    ASSERT_EQ(interpreter.run({{x}}),
              (Leaves{long(std::sqrt(x)), bitLength(x / 2), (x - 550) * (x - 550) * (x - 550), 1}));
  EXPECT_EQ(Compiled("const N = pow(2, ilog2(isqrt(99)));"
                     "fn main(x: fix<2, 1>) -> (ufix<3, 2>, [u4; N]) { (x.pow(2), [N; N]) }")
                .run("x=-1.5"),
            "[2.25, [8, 8, 8, 8, 8, 8, 8, 8]]");
}

TEST(Library, RootsOfWideNumbers) {
  Compiled program("fn main(x: u70) -> (u35, int<0, 69>) { (isqrt(x), ilog2(x)) }");
  LutInterpreter interpreter(program.entry());
  for (BigInt root = 2; root < powerOfTwo(35); root += root / 2)
    for (const BigInt &x : {BigInt(root * root - 1), BigInt(root * root)})
      ASSERT_EQ(interpreter.run({{x}}), (Leaves{sqrt(x), bitLength(x) - 1}));
}

TEST(Library, ArraysOfEveryLength) {
  std::mt19937 random(1);
  for (size_t length = 1; length <= 19; ++length) {
    std::string type = "[i3; " + std::to_string(length) + "]";
    Compiled program(llvm::formatv(
        "fn main(a: {0}) -> ({0}, u5, bool, bool) {{ let low = [for x in a {{ x < 2 }];"
        "  (sort(a), argmin(a), any(low), low.all()) }",
        type));
    ASSERT_TRUE(program.module) << program.diagnostics;
    LutInterpreter interpreter(program.entry());
    for (int trial = 0; trial < 200; ++trial) {
      Leaves given(length);
      std::ranges::generate(given, [&] { return int(random() % 8) - 4; });
      Leaves right = given;
      std::ranges::sort(right);
      right.insert(right.end(), {std::ranges::min_element(given) - given.begin(),
                                 int(right.front() < 2), int(right.back() < 2)});
      ASSERT_EQ(interpreter.run({given}), right);
    }
  }
}

} // namespace
} // namespace lutc::test
