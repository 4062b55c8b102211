// What the front end says about bad programs.
#include "tests/frontend/Compile.h"

namespace lutc::test {
namespace {

using testing::HasSubstr;

/// A '$' in the source marks where the one error must point.
struct Case {
  std::string source, message, advice;
};

void expectErrors(std::initializer_list<Case> cases, const std::string &before = "",
                  const std::string &after = "") {
  for (const Case &c : cases) {
    std::string source = before;
    source.append(c.source).append(after);
    SCOPED_TRACE(source);
    size_t mark = source.find('$');
    Compiled program(source.erase(mark, 1));
    EXPECT_EQ(program.errorCount(), 1U) << program.diagnostics;
    EXPECT_THAT(program.diagnostics,
                HasSubstr("test.lut:1:" + std::to_string(mark + 1) + ": error: " + c.message));
    EXPECT_THAT(program.diagnostics, HasSubstr(c.advice));
  }
}

void expectErrorsInBody(std::initializer_list<Case> cases) {
  expectErrors(cases, "const T = [1, 2, 3]; fn main(x: u4, k: i2, b: bool) -> u8 { ", " }");
}

TEST(Errors, LastingMarksOnlyWhatAnEntryPointTakesOrGives) {
  expectErrors({
      {"fn main(a: [$lasting u8; 2]) -> u8 { a[0] }", "this type cannot be 'lasting'", "whole"},
      {"fn main(a: ($lasting u8, u8)) -> u8 { a.0 }", "this type cannot be 'lasting'"},
      {"fn main(a: u8) -> (($lasting u8, u8), u8) { ((a, a), a) }", "this type cannot be"},
      {"fn main(a: u8) -> u8 { let b: $lasting u8 = a; b }", "this type cannot be"},
      {"fn f(a: $lasting u8) -> u8 { a } fn main(a: u8) -> u8 { f(a) }", "this type cannot be"},
      {"fn main(a: public $lasting u8) -> u8 { a }", "a public parameter cannot be 'lasting'"},
  });
}

TEST(Errors, Syntax) {
  expectErrorsInBody({
      {"let y = x + $; y", "expected an expression, found ';'"},
      {"let y = x $y", "expected ';' or '}', found 'y'"},
      {"let y = x$", "expected ';', found '}'"},
      {"let $= 1; x", "expected a name, found '='"},
      {"let y$; x", "expected '=', found ';'", "give it a first value"},
      {"$const K = 1; x", "expected ';' or '}'", "in a function write 'let'"},
      {"let y: $= 1; x", "expected a type, found '='"},
      {"min(x $k)", "expected ')' or ',', found 'k'"},
      {"min(x, $, k)", "unexpected ',' after ','"},
      {"let $return = 1; x", "expected a name", "reserved words"},
      {"while $b { }", "expected ';' or '}'", "the only loop is 'for'"},
      {"(b $and b) as u1", "expected ')' or ',', found 'and'", "'&&', '||' and '!'"},
      {"x $** 2", "expected ';' or '}', found '**'", "there is no '**'"},
      {"min(&$mut x, 1)", "expected an expression", "there is no '&mut'"},
      {"b $? 1 : 2", "unexpected character '?'", "'if c { a } else { b }'"},
      {"if b $x else { 1 }", "expected '{', found 'x'"},
      {"if x $= 1 { 1 } else { 2 }", "expected '{', found '='", "write '==' to compare"},
      {"T.$;", "expected a field, a method or the number of a tuple member"},
      {"$println!(x); x", "there is no macro 'println!'", "dbg(x)"},
      {"for i $0..3 { } x", "expected 'in', found '0'"},
      {"match x { 0 $1, _ => 2 }", "expected '=>', found '1'"},
      {"match x { 0 => 1 $_ => 2 }", "expected ',', found '_'"},
      {"(0 < x $< 3) as u1", "comparisons cannot be chained", "'&&'"},
      {"$(x + 1", "this '(' is never closed"},
      {"x $@ 1", "unexpected character '@'"},
      {"x $− 1", "unexpected character '−'"},
      {"$16u4", "'16u4' does not fit the type of its suffix"},
      {"$1u0", "'1u0' is not a number"},
      {"$1.5f32", "'1.5f32' is not a number", "there are no floats"},
      {"$0b12", "'0b12' is not a number"},
      {"$1e99999", "this number exceeds the limit"},
      {R"("a$\q"[0])", "this escape is not valid"},
      {"$\"abc", "this string is not closed"},
      {"x $/* /* */", "this comment is never closed"},
      {"let (a, $a) = (1, 2); a", "'a' is bound twice"},
  });
  expectErrors(
      {{"$let x = 1;",
        "expected 'fn', 'const', 'type', 'struct', 'enum', 'impl' or 'import', found 'let'"},
       {"const A = 1 $fn main() -> u1 { 0 }", "expected ';', found 'fn'"},
       {"fn main() -> u1$", "expected '{', found the end of the file"},
       {"fn main() -> u1 { 0 }$}", "this '}' closes nothing"},
       {"fn main(public $a: u8) -> u8 { a }", "expected ')'", "'name: public u8'"},
       {"fn main(a: $pub u8) -> u8 { a }", "expected a type", "'name: public u8'"},
       {"fn main(a: &[u8$]) -> u8 { 0 }", "expected ';'", "an array's type has its length"},
       {"import $other;", "expected a file name in double quotes"}});
}

TEST(Errors, Fit) {
  expectErrorsInBody({
      {"$x * 20", "'x * 20' can reach 300, but the result type u8 holds at most 255",
       "write '(x * 20) as u8' to wrap or 'saturate<u8>(x * 20)' to clamp"},
      {"$k", "'k' can reach -2, but the result type u8 holds at least 0", "-2 to 1, which fits i2"},
      {"$x * 0.5", "'x * 0.5' has the step 2^-1, but the result type u8 has the step 1"},
      {"$0.5 * 2", "'0.5 * 2' has the step 2^-1"},
      {"$0.1", "'0.1' is not an integer"},
      {"let y: ufix<0, 2> = $0.9; x", "'0.9' is 1, but the type ufix<0, 2> holds at most 0.75"},
      {"let h = 0.125; let y: ufix<0, 2> = $h; x", "'h' has the step 2^-3"},
      {"let y: [u4; 2] = [3, $16]; x",
       "this value is 16, but the element type u4 holds at most 15"},
      {"let y: [u1; 3] = $T; x", "element [1] of 'T' is 2"},
      {"let y: [u4; 2] = $T; x", "'T' is an array [number; 3], but the type is [u4; 2]"},
      {"let mut y: u4 = x; $y += 1; y", "the result of 'y += 1' can reach 16"},
      {"let mut y: [u4; 2] = [x; 2]; y[x & 1] = $16; x", "this value is 16"},
      {"let mut y: [u4; 2] = [x; 2]; $y[x & 1] += 1; x", "element [0] of the result of"},
      {"$b", "'b' is a bool, but the result type is u8", "as u1"},
      {"$x;", "the result type is u8, but the block ends without a value"},
      {"rotl<u2>($x, 1)", "'x' can reach 15, but the rotation's type u2 holds at most 3"},
  });
}

TEST(Errors, Operands) {
  expectErrorsInBody({
      {"x + $b", "expected a number, but 'b' is a bool", "write 'b as u1'"},
      {"$T + 1", "expected a number, but 'T' is an array"},
      {"if $x { 1 } else { 2 }", "expected a bool, but 'x' is a number", "!= 0"},
      {"$!x", "'!' takes a bool"},
      {"$~b", "'~' takes an integer"},
      {"if $x as bool { 1 } else { 2 }", "a number cannot be converted to bool"},
      {"if $T == [1, 2] { 1 } else { 2 }", "cannot compare an array [number; 3] with"},
      {"x * $0.0765", "0.0765 has no finite binary form",
       "^~~~~~\nnote: write 'x * 765 / 10000', which is exact"},
      {"$0.1 * (x + 1)", "0.1 has no finite binary form", "write '(x + 1) / 10'"},
      {"x * $-1.1", "-1.1 has no finite binary form", "'div<T>(x * -11, 10)'"},
      {"x / $1.19", "1.19 has no finite binary form", "write 'x * 100 / 119'"},
      {"x / $0.01", "0.01 has no finite binary form", "write 'x * 100', which is exact"},
      {"x * $0.1", "0.1 has no finite binary form", "const C: ufix<0, 16> = 0.1;"},
      {"$x / 100.0", "'100.0' is an integer, so this division would drop", "div<T>(x, 100.0)"},
      {"x % $(2 - 2)", "the divisor '(2 - 2)' is the constant 0"},
      {"div<u8>(x, $0)", "the divisor '0' is the constant 0"},
      {"x % $0.5", "an operand of '%' must be an integer"},
      {"x << $k", "'k' can reach -2, but a shift's amount must not be negative"},
      {"popcount($k)", "'k' can reach -2"},
      {"T[$x]", "the index 'x' can reach 15, but the indexes of 'T' are 0 to 2", "if x <= 2"},
      {"T[$3]", "the index '3' is 3"},
      {"$x[0]", "'x' is a number, not an array"},
      {"(1, 2)$.2", "'(1, 2)' has only 2 members"},
      {"T$[1..4][0]", "the slice 1..4 is not inside an array of 3 elements"},
      {"T[$x..2][0]", "a slice's bound must be a constant"},
      {"[x, $b][0]", "this element is a bool, but the first is a number"},
      {"[x; $0][0]", "an array's length must be at least 1"},
      {"$saturate(x)", "'saturate' needs a type"},
      {"$min(x)", "'min' takes two or more numbers, or one array"},
      {"$abs(x, x)", "'abs' takes 1 argument, not 2"},
      {"$dot(T, [1])", "'dot' takes arrays of one length"},
      {"$[x, x].sum::<u4>()", "'[x, x].sum::<u4>()' can reach 30, but the sum's type u4"},
      {"sum($[b])", "expected an array of numbers"},
      {"rotl<$i8>(x, 1)", "a rotation's type must be a 'uN'"},
      {"x as $u257", "there is no type 'u257'"},
      {"x as $f32", "there is no type 'f32'", "fixed point"},
      {"x as $int<3, 2>", "this type holds no value"},
      {"x as $fix<200, 57>", "a fixed-point type cannot have"},
  });
}

TEST(Errors, Statements) {
  expectErrorsInBody({
      {"let y = x; $y = 1; y", "cannot assign to 'y', which is not mutable", "'mut y'"},
      {"$T[0] = 1; x", "cannot assign to 'T', which is not a variable"},
      {"let mut y = x; y = $b; x", "'y' is a number, but this is a bool"},
      {"let $(p, q) = T; x", "this pattern takes a tuple of 2 members"},
      {"let $[p, q] = T; x", "this pattern takes an array of 2 elements"},
      {"let a = T; $a.sort(); x", "cannot assign to 'a', which is not mutable"},
      {"let mut p: u2 = 0; let mut q = 0; (q, p) = (x, $x + 1); q", "'x + 1' can reach 16"},
      {"$(0..3).sum()", "'(0..3)' is a range, not a value"},
      {"for i in (0..3).step_by($0) { } x", "a loop's step must be at least 1"},
      {"match (x, x) { (n, $n) => n }", "'n' is bound twice"},
      {"match (x, x) { (0, $n) | (1, 1) => 1, _ => 0 }", "cannot find the constant 'n'"},
      {"for i in 0..$x { } x", "a loop's bound must be a constant"},
      {"for i in 0..$(x - x) { } x", "a loop's bound must be a constant"},
      {"let n = if b { 2 } else { 2 }; for i in 0..$n { } x", "a loop's bound must be a constant"},
      {"let mut a = [1; 3]; a[x & 1] = 1; [0; $a[2]][0]", "an array's length must be a constant"},
      {"if b { 1 } else { $T }", "this branch gives an array"},
      {"if x > 99 { 1 } else { $b }", "this branch gives a bool"},
      {"if b { $1 }", "this 'if' gives a value, so it needs an 'else'"},
      {"$if b { 1 } else { 2 } (x)", "the value of this statement is not used"},
      {"$match x { 0 => 1 }", "this 'match' has no arm for 1"},
      {"match x { $n => 1, _ => 2 }", "cannot find the constant 'n'", "would never apply"},
      {"match x { 0 => 1, $N => 2 }", "cannot find the constant 'N'", "write '_'"},
      {"match x { $k => 1, _ => 2 }", "a pattern must be a constant"},
  });
}

TEST(Errors, Exits) {
  expectErrorsInBody({
      {"if b { return $k; } x", "'k' can reach -2, but the result type u8"},
      {"if b { $return; } x", "this 'return' gives no value"},
      {"$break; x", "'break' must be in the body of a loop"},
      {"for i in 0..2 { $continue 'up; } x", "no loop around this has the label 'up"},
      {"[for i in 0..2 { if b { $break; } i }][0]", "'break' would leave '[for ...]' short"},
  });
  expectErrors({{"const A = $return 1;", "'return' must be in the body of a function"},
                {"fn f(b) { if b { return 1; } $true } pub fn g(b: bool) -> u1 { f(b) }",
                 "this gives a bool, but an earlier 'return' gives a number"}},
               "", " fn main() -> u1 { 0 }");
}

TEST(Errors, NamedTypesAndPatterns) {
  expectErrors(
      {{"D { year: $x + 1, day: 0 }.day", "'x + 1' can reach 16, but the field type u4"},
       {"let mut e = d; e.day = $x; 0", "'x' can reach 15, but the field type u2"},
       {"let mut e = [d; 2]; $e[x & 1].day += 1; 0", "element [0].day of the result of"},
       {"$D { year: 1 }.day", "this D lacks the field 'day'"},
       {"D { year: 1, day: 1, $day: 2 }.day", "'day' is listed twice"},
       {"d.$yaer", "D has no field 'yaer'", "did you mean 'year'?"},
       {"$d.0", "'d' is a struct D, not a tuple", "'.year'"},
       {"d.$nxet()", "D has no method 'nxet'", "did you mean 'next'?"},
       {"d.$make()", "'make' has no 'self'", "'D::make(...)'"},
       {"$d.next(1)", "'next' takes 0 arguments, not 1"},
       {"x.$saturating_sub(1)", "there is no built-in method 'saturating_sub'", "'saturate<u8>("},
       {"($w < w) as u1", "an enum W has no order", "#[derive(PartialOrd)]"},
       {"let t: (u4, u2) = $d; 0", "'d' is a struct D, but the type is (u4, u2)"},
       {"($d < d) as u1", "a struct D has no order"},
       {"W::$C as u1", "W has no variant 'C'"},
       {"$w + 1", "expected a number, but 'w' is an enum W", "'w as u1'"},
       {"($w == 0) as u1", "cannot compare an enum W with a number"},
       {"let v = $x as W; 0", "nothing can be converted to the enum W"},
       {"match w { $A => 0, _ => 1 }", "cannot find 'A'", "write 'W::A'"},
       {"match w { $0 => 0, _ => 1 }", "this pattern is a number, but the subject is an enum W"},
       {"$match w { W::A => 0 }", "this 'match' has no arm for W::B"},
       {"$match x { ..3 => 0, 4.. => 1 }", "this 'match' has no arm for 3"},
       {"$match x { 0.. if x > 1 => 0 }", "this 'match' has no arm for 0"},
       {"$match (w, x > 1) { (W::A, _) => 0, (_, false) => 1 }",
        "this 'match' has no arm for (W::B, true)"},
       {"isqrt($x - 1)", "'x - 1' can reach -1"},
       {"pow(2, $x)", "an exponent must be a constant"},
       {"$pow(x, 1 << 70)", "'pow(x, 1 << 70)' exceeds the limit of 1,024 bits"},
       {"any($[x]) as u1", "expected an array of bools"}},
      "struct D { year: u4, day: u2 } enum W { A, B } impl D { fn next(self) { 0 } fn make() { 0 } "
      "}"
      " fn main(d: D, w: W, x: u4) -> u8 { ",
      " }");
  expectErrors(
      {{"struct S { s: [$S; 2] }", "'S' is defined in terms of itself"},
       {"type $u8 = u4;", "'u8' is a built-in type's name"},
       {"enum $E {}", "'E' needs at least one variant"},
       {"enum E { A$(u8) }", "expected ',' or '}'", "a variant has no data"},
       {"type T = u4; impl $T { fn f(self) { 0 } }", "an 'impl' needs the name of a struct"},
       {"struct S { a: u1 } impl S { fn f(&$mut self) { 0 } }", "unexpected", "take 'mut self'"},
       {"struct S { a: u1 } impl S { fn sort(self) { self } }"
        " const A = { let mut s = S { a: 0 }; s.$sort(); s };",
        "this call has no effect"}},
      "", " fn main() -> u1 { 0 }");
}

TEST(Errors, Items) {
  expectErrors(
      {{"fn f(x) { $f(x) } const A = f(1);", "'f' calls itself"},
       {"fn f(x) { g(x) } fn g(x) { $f(x) } const A = f(1);", "'f' calls itself"},
       {"const A = B; const B = $A;", "'A' is defined in terms of itself"},
       {"const A = $f(); fn f() { 1 }", "a constant may call only functions declared before it"},
       {"const A = 1; fn $A() { 1 }", "'A' is defined twice", "the first definition"},
       {"const COUNT = 1; const A = $CUONT;", "cannot find 'CUONT'", "did you mean 'COUNT'?"},
       {"const A = $popcnt(1);", "cannot find the function 'popcnt'", "did you mean 'popcount'?"},
       {"const A = $floor(1.5);", "'floor' exists only inside", "'x as u8' rounds down"},
       {"const A = $exp(1);", "'exp' exists only inside a 'lut fn'"},
       {"fn f(x: $public u1) { x }", "only a parameter of an entry point can be 'public'"},
       {"pub fn f($x) -> u1 { x }", "a parameter of an entry point needs a type"},
       {"pub fn $f() { 1 }", "an entry point needs a result type"},
       {"lut fn $f(x: i2, y: ufix<0, 1>) -> u1 { sqrt(-x - y) }",
        "'f' is not a number (NaN) for x = 0, y = 0.5"},
       {"lut fn f($x) -> u1 { x }", "a parameter of a 'lut fn' needs a type"},
       {"lut fn f(x: $bool) -> u1 { 1 }", "expected a number type"},
       {"lut fn f(x: u1) -> u1 { $f(x) }", "'f' is defined in terms of itself"},
       {"lut fn f(x: u1) -> u1 { $x << 1 }", "a 'lut fn' cannot use shifts"},
       {"fn g(x) { x } lut fn f(x: u1) -> u1 { $g(x) }", "a 'lut fn' cannot use the function 'g'"},
       {"lut fn f(x: u2) -> u1 { [1, 0]$[x] }", "the index is 2 for x = 2"},
       {"lut fn g(x: u1) -> u1 { x } lut fn f(x: u2) -> u1 { g($x) }",
        "'x' is 2 for x = 2, which does not fit u1"}},
      "", " fn main() -> u1 { 0 }");
  expectErrors({{"$fn helper() { 1 }", "this program has no entry point"},
                {"$", "this program has no entry point"}});
}

TEST(Errors, ShowTheLineAndHowItWasReached) {
  Compiled program("fn narrow(v) -> u4 {\n"
                   "\t/* é */ v + 1\n"
                   "}\n"
                   "fn main(x: u3) -> u8 {\n"
                   "    sum([for i in 0..20 { narrow(x + i) }])\n"
                   "}\n");
  EXPECT_EQ(program.diagnostics,
            "test.lut:2:10: error: 'v + 1' can reach 16, but the result type u4 holds at most 15\n"
            "    2 |     /* é */ v + 1\n"
            "      |             ^~~~~\n"
            "note: its range is 9 to 16, which fits u5\n"
            "note: write '(v + 1) as u4' to wrap or 'saturate<u4>(v + 1)' to clamp\n"
            "test.lut:5:27: note: in this call to 'narrow'\n"
            "test.lut:5:10: note: in the iteration with i = 8\n");
}

TEST(Errors, SeveralInOneRunWithoutCascades) {
  EXPECT_EQ(Compiled("const BAD: u1 = 2;\n"
                     "fn main(x: u4) -> (u4, u4) {\n"
                     "  let a = nope + also_nope;\n"
                     "  let mut n = 0;\n"
                     "  for i in 0..1000 { n += 1; let y: u1 = x + i; }\n"
                     "  let b: u1 = a + BAD + [0, 1][n - 1000];\n"
                     "  (x + 1, x - 1)\n"
                     "}")
                .errorCount(),
            6U);
  EXPECT_EQ(Compiled("fn f(x: ) { 1 }\n"
                     "fn main(x: u4) -> u4 {\n  let a = (x + );\n  let b = / 2;\n  a + b\n}\n"
                     "const C = ;")
                .errorCount(),
            4U);
}

TEST(Errors, EveryIndependentOneIsReported) {
  // Each 'bad' is one error, and nothing else is.
  for (llvm::StringRef body :
       {"if bad1 { bad2 } else if x > 1 { bad3 } else { T[x] }", "(bad1 && bad2 || bad3) as u1",
        "match bad1 { 0 => bad2, _ => bad3 }", "for i in 0..bad1 { T[i]; bad2; } bad3",
        "bad1[bad2][bad3]", "bad1(bad2) + min(bad3, bad4)", "bad1 = bad2; let y: bad3 = bad4; y",
        "bad1 as bad2", "[bad1; bad2][0]", "S { a: bad1, bad2: bad3 }.a", "bad1.min(bad2)",
        "if bad1 > x { return bad2; } T[x]", "if x > 2 { return bad1; } T[x] + bad2",
        "let t: (u1, u1) = (bad1, x /* bad */); 0"}) {
    Compiled program("const T = [1, 2, 3]; struct S { a: u1 } fn main(x: u4) -> u4 { " +
                     body.str() + " }");
    EXPECT_EQ(program.errorCount(), body.count("bad")) << program.diagnostics;
  }
  EXPECT_EQ(Compiled("fn f(a) { a + bad1 } fn main() -> u1 { f(bad2) }").errorCount(), 2U);
}

TEST(Errors, ASyntaxErrorHidesOnlyItsOwnItem) {
  Compiled program(
      "fn broken(x) { x + }\nstruct Half { a: ? }\nlut fn half(x: u4) -> u4 { x / 2.0 }\n"
      "fn main(x: u4, _h: Half) -> u4 { let y = broken(x); half(x) + x }");
  EXPECT_EQ(program.errorCount(), 3U) << program.diagnostics;
  EXPECT_THAT(program.diagnostics, HasSubstr("'half(x) + x' can reach 23"));
}

TEST(Errors, ATypeCannotDoubleWithoutEnd) {
  std::string types = "type T0 = u1;";
  for (int i = 0; i < 30; ++i)
    types += llvm::formatv("type T{0} = (T{1}, T{1});", i + 1, i);
  EXPECT_THAT(Compiled(types + "fn main(_x: T21) -> u1 { 0 }").diagnostics,
              HasSubstr("'T16' exceeds the limit of 65,536 parts"));
}

TEST(Errors, LongLinesAreCut) {
  Compiled program("fn main() -> u8 { " + repeated("0 + ", 500) + "oops" + repeated(" + 0", 500) +
                   " }");
  EXPECT_THAT(program.diagnostics, HasSubstr("test.lut:1:2019: error: cannot find 'oops'"));
  EXPECT_LT(program.diagnostics.size(), 400U);
}

TEST(Warnings, ACallThatChangesNothing) {
  Compiled program("struct S { n: u4 }\n"
                   "impl S { fn next(self) { self } fn clear(mut self) { self.n = 0; } }\n"
                   "fn main(s: S) -> S { dbg(s); let _ = s.next();\n"
                   "s.next();\n"
                   "s.clear(); s }");
  EXPECT_TRUE(program.module);
  EXPECT_THAT(program.diagnostics, HasSubstr("4:1: warning: the result of 'next' is not used"));
  EXPECT_THAT(program.diagnostics, HasSubstr("5:1: warning: 'S::clear' changes only its own copy"));
  EXPECT_EQ(llvm::StringRef(program.diagnostics).count("warning"), 2U);
}

TEST(Warnings, UnusedInput) {
  Compiled program("fn main(x: u4, spare: u4, _meant: u4) -> u4 { x }");
  EXPECT_TRUE(program.module);
  EXPECT_THAT(program.diagnostics, HasSubstr("1:16: warning: the input 'spare' is never used"));
  EXPECT_EQ(llvm::StringRef(program.diagnostics).count("warning"), 1U);
}

} // namespace
} // namespace lutc::test
