// Programs past a limit are refused with its name; long but flat ones are not.
#include "tests/frontend/Compile.h"

namespace lutc::test {
namespace {

std::string withBody(const std::string &body) { return "fn main(x: u4) -> u32 { " + body + " }"; }

void expectRefusal(const std::string &source, const std::string &limit,
                   const SourceLimits &limits = {}) {
  Compiled program(source, limits);
  EXPECT_EQ(program.errorCount(), 1U) << program.diagnostics;
  EXPECT_THAT(program.diagnostics,
              testing::ContainsRegex("test.lut:[0-9]+:[0-9]+: error: .*the limit of " + limit))
      << source.substr(0, 200);
}

/// Functions f0 to f`count`, each of which calls the one before it as `body` says.
std::string tower(size_t count, const std::string &body) {
  std::string source = "fn f0(x) { x }\n";
  for (size_t i = 1; i <= count; ++i)
    source += llvm::formatv("fn f{0}(x) {{ {1} }\n", i, llvm::formatv(body.c_str(), i - 1));
  return source + withBody("f" + std::to_string(count) + "(x)");
}

TEST(Limits, Nesting) {
  constexpr size_t deep = 20'000;
  for (const std::string &body :
       {repeated("(", deep) + "x" + repeated(")", deep), repeated("[", deep), repeated("{", deep),
        repeated("-", deep) + "x", "x" + repeated(" as u4", deep), repeated("if ", deep),
        repeated("match ", deep), repeated("x as int<0, ", deep),
        "let a = x; " + repeated("let a = [a]; ", 300) + "x"})
    expectRefusal(withBody(body), "256 levels");
  expectRefusal(tower(600, "f{0}(x)"), "512 levels");
  expectRefusal(tower(100, repeated("-", 200) + "f{0}(x)"), "8,192 levels");
}

TEST(Limits, LongChainsNeedNoNesting) {
  EXPECT_EQ(Compiled(withBody("x" + repeated(" + x", 20'000))).run("x=2"), "40002");
  std::string conditions, arms;
  for (int i = 3000; i > 0; --i) {
    conditions += llvm::formatv("if x * 999 == {0} {{ {0} } else ", i);
    arms += llvm::formatv("{0} => {{ {0} } ", i);
  }
  EXPECT_EQ(Compiled(withBody(conditions + "{ 0 }")).run("x=2"), "1998");
  EXPECT_EQ(Compiled(withBody("match x * 999 { " + arms + " _ => 0 }")).run("x=2"), "1998");
  EXPECT_EQ(Compiled(withBody("(x > 1" + repeated(" && x != 5", 3000) + ") as u1")).run("x=2"),
            "1");
  EXPECT_EQ(Compiled(withBody("[x]" + repeated("[0..1]", 3000) + "[0]")).run("x=2"), "2");
}

TEST(Limits, Sizes) {
  expectRefusal("fn main(x: [u8; 1 << 40]) -> u8 { x[0] }", "4,194,304 values");
  expectRefusal(withBody("[[x; 4096]; 4096][0][0]"), "4,194,304 values");
  expectRefusal(withBody("[for i in 0..1 << 23 { x }][0]"), "4,194,304 values");
  expectRefusal(withBody("let a = x; " + repeated("let a = (a, a); ", 40) + "x"),
                "4,194,304 values");
  expectRefusal(withBody("x << (1 << 60)"), "1,024 bits");
  expectRefusal(withBody("let mut y = x; for i in 0..99 { y *= y; } x"), "1,024 bits");
  expectRefusal(withBody("let mut y = 0.5; for i in 0..99 { y *= y; } x"), "1,024 fraction bits");
  EXPECT_EQ(Compiled(withBody("(x << 1020) >> 1019")).run("x=15"), "30");
  expectRefusal("lut fn f(x: u40) -> u1 { x } " + withBody("f(x)"), "16,777,216 entries");
  expectRefusal("lut fn f(x: u24) -> u1 { x" + repeated(" + x", 99) + " } " + withBody("f(x)"),
                "1,073,741,824 table steps");
}

TEST(Limits, Iterations) {
  expectRefusal(withBody("for i in 0..=1 << 24 { } x"), "16,777,216 iterations");
  // The inner loop is refused at once, long before the steps run out.
  expectRefusal(withBody("for i in 0..5000 { for j in 0..5000 { } } x"), "16,777,216 iterations",
                {.steps = 1000});
  std::string triangle = withBody("for i in 0..10 { for j in i..10 { } } x");
  EXPECT_TRUE(Compiled(triangle, {.iterations = 65}).module);
  expectRefusal(triangle, "64 iterations", {.iterations = 64});
}

TEST(Limits, Totals) {
  std::string tree = tower(60, "max(f{0}(x), f{0}(15 - x))");
  expectRefusal(tree, "1,000 calls", {.calls = 1000});
  expectRefusal(tree, "1,000 operations", {.operations = 1000});
  expectRefusal(tree, "1,000 operands", {.operands = 1000});
  expectRefusal(tree, "1,000 evaluation steps", {.steps = 1000});
  expectRefusal(withBody("[for i in 0..9999 { x + i }][0]"), "100,000 bytes",
                {.valueBytes = 100'000});
  expectRefusal(withBody("x"), "10 bytes", {.sourceBytes = 10});
  expectRefusal(withBody("x"), "10 tokens", {.tokens = 10});
  expectRefusal("import \"a.lut\";", "0 files", {.files = 0});
  expectRefusal(withBody("load(\"a.json\")"), "0 data files", {.files = 0});
  expectRefusal("lut fn f(x: u4) -> u1 { x } lut fn g(x: u4) -> u1 { x }", "20 entries in all",
                {.allTableEntries = 20});
}

} // namespace
} // namespace lutc::test
