// What programs compute.
#include "tests/frontend/Compile.h"

namespace lutc::test {
namespace {

struct Case {
  const char *source, *arguments, *result;
};

void expectResults(std::initializer_list<Case> cases) {
  for (const Case &c : cases)
    EXPECT_EQ(Compiled(c.source).run(c.arguments), c.result) << c.source << "\n" << c.arguments;
}

/// Checks an expression over a, b and c twice: with them as inputs, and with them as constants.
void expectBothWays(const std::string &type, const std::array<std::string, 3> &abc,
                    const std::string &expression, const std::string &result) {
  std::string tail = " -> fix<100, 40> { " + expression + " }";
  Compiled inputs("fn main(a: " + type + ", b: " + type + ", c: " + type + ")" + tail);
  EXPECT_EQ(inputs.run("a=" + abc[0] + " b=" + abc[1] + " c=" + abc[2]), result) << expression;
  Compiled constants("const a: " + type + " = " + abc[0] + "; const b: " + type + " = " + abc[1] +
                     "; const c: " + type + " = " + abc[2] + "; fn main()" + tail);
  EXPECT_EQ(constants.run(""), result) << expression;
}

TEST(Results, IntegerOperators) {
  for (auto [expression, result] : std::initializer_list<std::pair<const char *, const char *>>{
           {"a + b * c - 1", "-8"},
           {"a / b", "-2"},
           {"a % b", "-1"},
           {"-a % -b", "1"},
           {"a / (c + a - a + b - b + 1)", "-7"},
           {"a << abs(b)", "-56"},
           {"a >> abs(b)", "-1"},
           {"a >> 1 >> 1", "-2"},
           {"a & b | 16 ^ 1", "17"},
           {"~a", "6"},
           {"1 + b << 2", "16"},
           {"-a as u2", "3"},
           {"a as u4 as i4", "-7"},
           {"a as int<1, 10>", "3"},
           {"(a < b) as u1 + (a >= b) as u1 * 2 + (c != 0) as u1 * 4", "1"},
           {"true as i1", "-1"},
           {"min(a, b, c) + max([a, b, c])", "-4"},
           {"sign(a) * 100 + sign(b) * 10 + sign(c)", "-90"},
           {"clamp(a, b, c)", "0"},
           {"sum([a, b, c]) + dot([a, b], [b, 2])", "-19"},
           {"argmax([a, b, c, b])", "1"},
           {"popcount(abs(a))", "3"},
           {"rotl<u8>(a as u8, b)", "207"},
           {"rotr<u5>(abs(b), a)", "12"},
           {"rotl<u8>(a as u8, 8)", "249"},
           {"div<fix<3, 2>>(a, b)", "-2.25"},
           {"div<fix<3, 0>>(b, -2)", "-1"},
           {"div<u2>(a, -1)", "3"}})
    expectBothWays("i5", {"-7", "3", "0"}, expression, result);
}

TEST(Results, FixedPointOperators) {
  for (auto [expression, result] : std::initializer_list<std::pair<const char *, const char *>>{
           {"a * b", "-2.8125"},
           {"a / b", "-5"},
           {"b / c", "0.5"},
           {"a / 2", "-1.75"},
           {"a + 0.125", "-3.625"},
           {"a as i4", "-4"},
           {"saturate<i4>(c)", "2"},
           {"saturate<i4>(-c)", "-1"},
           {"saturate<ufix<1, 4>>(a)", "0"},
           {"min(a, 0.125) / 4", "-0.875"},
           {"(b < 0.8) as u1 + (b > 0.7) as u1 + (b == 0.7) as u1 + (0.76 <= b) as u1", "2"},
           {"0.1 as ufix<0, 4> + saturate<ufix<0, 4>>(0.1)", "0.1875"},
           {"div<fix<8, 1>>(a, 0.0625)", "-60"},
           {"div<i8>(a * b, c)", "-2"}})
    expectBothWays("fix<4, 2>", {"-3.75", "0.75", "1.5"}, expression, result);
}

TEST(Results, DivisionByAZeroThatIsNotConstant) {
  expectResults({{"fn main(a: i4, b: i4) -> (i5, i4, i4) { (a / b, a % b, div<i4>(a, b)) }",
                  "a=-5 b=0", "[0, -5, 0]"},
                 {"fn main(a: u4, b: u4) -> u4 { div<int<1, 9>>(a, b) }", "a=5 b=0", "0"},
                 {"fn main(a: u4, b: u4) -> u4 { div<int<1, 9>>(a, b) }", "a=0 b=3", "1"},
                 {"fn main(a: u4, z: int<0, 0>) -> u4 { a / z }", "a=5 z=0", "0"}});
}

TEST(Results, Text) {
  expectResults({
      {"\xEF\xBB\xBF// é\r\nfn main() -> u8 { /* a /* b */ c */ 0xF_F - 0b101 - 0o7 }\r\n", "",
       "243"},
      {"fn main() -> (u16, ufix<0, 3>) { (1_000 + 1e3, 125e-3,) }", "", "[2000, 0.125]"},
      {R"(fn main() -> [u8; 7] { "é\n\"\x7F\u{E9}" })", "", "[195, 169, 10, 34, 127, 195, 169]"},
      {"fn main(x: u4,) -> u4 { let t = ((1, (x, 2)),); t.0.1.0 }", "x=9", "9"},
      {"fn main(x: i4) -> bool { let y: fix<4,4>= x; saturate<fix<4,4>>(y)>=x as fix<4,0>>>0 }",
       "x=1", "true"},
      {"fn main(int: u4, lut: u4) -> bool { let public = int < lut; public }", "int=1 lut=2",
       "true"},
      {"fn main(x: u8) -> bool { x as u4 < 3 }", "x=17", "true"},
  });
}

TEST(Results, LiteralsRoundWhereATypeIsDeclared) {
  expectResults({
      {"fn main() -> [fix<2, 1>; 4] { [0.25, -0.25, -0.75, 0.1] }", "", "[0.5, 0, -0.5, 0]"},
      {"fn f(x: ufix<0, 2>) { x } fn main() -> ufix<0, 8> { f(0.375) }", "", "0.5"},
      {"fn main() -> ufix<0, 8> { let mut x: ufix<0, 2> = 0; x = 0.3; x }", "", "0.25"},
      {"const R = 0.1; fn main() -> ufix<0, 8> { R }", "", "0.1015625"},
      {"fn main(c: bool) -> ufix<0, 4> { if c { 0.1 } else { 0.9 } }", "c=false", "0.875"},
      {"const T: [(u2, ufix<0, 2>); 2] = [(1, 0.3); 2]; fn main() -> ufix<0, 2> { T[1].1 }", "",
       "0.25"},
  });
}

TEST(Results, StepsDoNotDependOnRanges) {
  expectResults({
      {"fn main(x: u4) -> ufix<4, 2> { 7 / (if x < 16 { 2 } else { 0.25 }) }", "x=0", "3.5"},
      {"fn main() -> ufix<4, 2> { 7 / (if true { 2 } else { 0.25 }) }", "", "3"},
      {"fn main(x: u4) -> ufix<4, 2> { let mut d = 2; if x > 99 { d = 0.25; } 7 / d }", "x=0",
       "3.5"},
      {"fn main(i: u1) -> ufix<4, 2> { [1, 3, 0.25][i] / 2 }", "i=1", "1.5"},
      {"fn main() -> ufix<4, 2> { [1, 3, 0.25][1] / 2 }", "", "1"},
      {"fn main(i: u1) -> ufix<4, 2> { [[1, 3], [5, 0.25]][i][0] / 2 }", "i=1", "2.5"},
      {"fn main(i: u1) -> ufix<4, 2> { [(1, 3), (5, 0.25)][i].0 / 2 }", "i=1", "2"},
      {"fn main(i: u1) -> ufix<4, 2> { let mut a = [3; 3]; a[i] = 0.5; a[2] / 2 }", "i=0", "1.5"},
      {"fn main(i: u1) -> ufix<4, 2> { let mut a = [3, 3, 3, 0.5]; a[i] += 1; a[2] / 2 }", "i=0",
       "1.5"},
      {"fn main(x: u4) -> ufix<4, 2> { let y: ufix<4, 1> = x; y / 2 }", "x=3", "1.5"},
      {"fn main(x: int<1, 1>) -> ufix<4, 2> { 7 / (if x == 1 { 2 } else { 0.5 }) }", "x=1", "3.5"},
      {"fn main(c: bool) -> ufix<4, 2> { let k = 1; let mut j = k; if c { j = k; }"
       "  7 / (if j == 1 { 2 } else { 0.5 }) }",
       "c=true", "3.5"},
      {"fn main(c: bool) -> ufix<4, 2> { let mut a = [1, 1]; if c { a[0] = 2; }"
       "  7 / (if a[1] == 1 { 2 } else { 0.5 }) }",
       "c=true", "3"},
  });
}

TEST(Results, Statements) {
  expectResults({
      {"fn main(x: u4) -> (u8, u4) { let (a, mut b) = (x, 1); b += a; let a = b * 2; (a, x) }",
       "x=3", "[8, 3]"},
      {"fn main(x: u4) -> i16 { let mut y = x; y *= 6; y -= 1; y <<= 2; y >>= 1; y /= 3; y %= 7;"
       "  y |= 8; y &= 13; y ^= 1; y }",
       "x=3", "13"},
      {"fn main(x: [u2; 3]) -> u8 { let mut s = 0; for v in x { for i in 1..=2 { s += v * i } } s "
       "}",
       "x=[1,2,3]", "18"},
      {"fn main() -> u8 { let mut s = 1; for _ in 5..2 { s += nonsense; } s }", "", "1"},
      {"fn main() -> u8 { let mut s = 0; for (a, b) in [(1, 2), (3, 4)] { s += a * b; } s }", "",
       "14"},
      {"fn main(x: u2) -> u8 { let mut a = x; let b = a + { a = 9; a } + a; b }", "x=1", "19"},
      {"fn main(x: u2) -> u8 { let y = 1; { let y = 5; } y + x }", "x=1", "2"},
      {"fn bump(mut a) { a[0] += 1; a } fn main(x: [u2; 2]) -> (u3, u3) { (bump(x)[0], x[0]) }",
       "x=[1,2]", "[2, 1]"},
      {"fn main(x: u2) -> u4 { let mut n = 0; let b = x > 1 && { n = 7; true }; n + b as u1 }",
       "x=0", "0"},
      {"fn main(x: u2) -> u4 { let mut n = 0; let b = x > 1 || { n = 7; true }; n + b as u1 }",
       "x=0", "8"},
      {"fn main(x: u2) -> u2 { if len([1]) == 1 { x } else { no_such(thing) + true } }", "x=2",
       "2"},
      {"fn main(x: bool) -> bool { (false && unknown) || x }", "x=true", "true"},
      {"fn sum(a) { 42 } fn main(x: [u2; 2]) -> u8 { sum(x) }", "x=[1,2]", "42"},
      {"const A = B + 1; const B = 2; fn main() -> u2 { A }", "", "3"},
      {"fn f(a, b: [u4; len(a)]) { dot(a, b) } fn main(x: [u2; 2]) -> u8 { f([2, 3], x) }",
       "x=[1,2]", "8"},
  });
}

TEST(Results, Match) {
  Compiled program("const K = 9; fn main(x: i5) -> (u4, u4) { let mut n = 0;"
                   "  match x { -3..0 => n += 5, 0 => { n = 1; } _ => () }"
                   "  (match x { 0 => 1, 1 | 4..=7 => 2, 5 | K => 3, -1 => 4, _ => 0 }, n) }");
  for (const auto &[x, result] : std::map<int, std::string>{{-4, "[0, 0]"},
                                                            {-1, "[4, 5]"},
                                                            {0, "[1, 1]"},
                                                            {1, "[2, 0]"},
                                                            {5, "[2, 0]"},
                                                            {7, "[2, 0]"},
                                                            {8, "[0, 0]"},
                                                            {9, "[3, 0]"}})
    EXPECT_EQ(program.run("x=" + std::to_string(x)), result) << x;
  expectResults({{"fn main() -> u4 { match 2 { 1 => oops, 2 => 7, _ => oops } }", "", "7"}});
}

TEST(Results, Indexing) {
  expectResults({
      {"fn main(i: int<1, 2>, j: u1) -> u4 { [[1, 2, 3], [4, 5, 6], [7, 8, 9]][i][j + 1] }",
       "i=2 j=0", "8"},
      {"fn main(i: u1) -> ([u4; 2], bool) { [([1, 2], true), ([3, 4], false)][i] }", "i=1",
       "[[3, 4], false]"},
      {"fn main(a: [[u4; 2]; 3], i: int<0, 2>, j: u1) -> u4 { a[i][j] }",
       "a=[[1,2],[3,4],[5,6]] i=2 j=1", "6"},
      {"fn main(i: u1, j: u1) -> [[u4; 2]; 2] { let mut a = [[0; 2]; 2]; a[i][j] = 9; a[j][0] -= "
       "-2; a }",
       "i=0 j=1", "[[0, 9], [2, 0]]"},
      {"fn main(i: u1) -> [(u4, bool); 2] { let mut a = [(3, true); 2]; a[i].0 *= 2; a[1 - i].1 = "
       "false; a }",
       "i=1", "[[3, false], [6, true]]"},
      {"fn main(a: [u4; 4], i: u1) -> (u4, [u4; 2], [u4; 1]) { (a[1..3][i], a[..=1], a[3..]) }",
       "a=[1,2,3,4] i=1", "[3, [1, 2], [4]]"},
      {"const T = [for i in 0..300 { i * i }]; fn main(i: u8) -> u20 { T[i] + T[255 - i] + T[i + "
       "44] }",
       "i=200", "102561"},
      {"fn main(x: u4) -> u16 { let mut a = [1; 300]; for i in 1..300 { a[i] += a[i - 1]; }"
       "  if x > 2 { a[257] = 0; } sum(a) }",
       "x=3", "44892"},
      {R"(fn main(a: [u8; 2]) -> [bool; 2] { [a == "hi", (a, 1) != ("ho", 1)] })", "a=[104,105]",
       "[true, true]"},
  });
}

TEST(Results, LargeInputsKeepTheirOrder) {
  std::string rows;
  for (int i = 0; i < 300; ++i)
    rows += (i ? ",[" : "[") + std::to_string(i) + ",[" + std::to_string(i + 1000) + ",7]]";
  EXPECT_EQ(Compiled("fn main(a: [(u9, [u11; 2]); 300], i: u8) -> (u9, u11, u11) {"
                     "  (a[299].0, a[17].1[0], a[i].1[0]) }")
                .run("a=[" + rows + "] i=255"),
            "[299, 1017, 1255]");
}

TEST(Results, RealFunctions) {
  expectResults({
      {"lut fn f(x: u2) -> ufix<2, 51> { exp(x) } fn main(x: u2) -> ufix<2, 51> { f(x) }", "x=1",
       "2.718281828459045090795598298427648842334747314453125"},
      {"lut fn f(x: i2) -> fix<2, 0> { x / 2 } fn main() -> [i2; 2] { [f(-1), f(1)] }", "",
       "[0, 1]"},
      {"lut fn f(x: i2) -> i4 { 1 / x * 0.1 } fn main(x: i2) -> i4 { f(x) }", "x=0", "7"},
      {"lut fn f(x: u2) -> i4 { log(x) } fn main(x: u2) -> i4 { f(x) }", "x=0", "-8"},
      {"lut fn f(y: i3, x: int<-2, 2>) -> fix<3, 4> { atan2(y, x) / PI } fn main(y: i3) -> fix<3, "
       "4> { f(y, -2) }",
       "y=-2", "-0.75"},
      {"const C = [0.1, 0.2]; lut fn f(x: u2) -> u8 { let (a, b) = (C[x % len(C)], max(C));"
       "  if x > 0 && !(x == 2) { 100 * a } else { 10 * b } } fn main(x: u2) -> u8 { f(x) + 0 }",
       "x=3", "20"},
      {"lut fn half(x: u4) -> u4 { x / 2 } lut fn f(x: u3) -> u8 { 10 * half(x) } fn main(x: u3) "
       "-> u8 { f(x) }",
       "x=3", "20"},
      {"lut fn f(x: u2) -> u4 { x + 1 } fn main() -> u4 { len([0; f(2)]) }", "", "3"},
      {"lut fn f(x: u1) -> i16 { 1000 * (sin(x) + cos(x) + asin(x) + acos(x) + atan(x) + tanh(x) + "
       "erf(x))"
       "  + pow(2, 3) + log2(16) + sqrt(9) + floor(-0.5) + ceil(0.5) + abs(-1) + min(5, 2, 3) }"
       "fn main(x: u1) -> i16 { f(x) }",
       "x=1", "5360"},
  });
}

TEST(Results, RealFunctionsComputeConstantsExactly) {
  EXPECT_EQ(Compiled("const W = [1, 3]; fn three() { 7 / 2 }"
                     "lut fn f(x: u4) -> ufix<4, 4> { x * three() / sum(W) / (1 << 2) }"
                     "fn main(x: u4) -> ufix<4, 4> { f(x) }")
                .run("x=5"),
            "0.9375");
}

TEST(Results, EveryPublicFunctionIsAnEntryPoint) {
  Compiled program("pub fn twice(x: u4) -> u5 { 2 * x } pub fn next(x: u4) -> u6 { twice(x) + 1 }");
  EXPECT_EQ(program.run("x=7", "twice"), "14");
  EXPECT_EQ(program.run("x=7", "next"), "15");
}

} // namespace
} // namespace lutc::test
