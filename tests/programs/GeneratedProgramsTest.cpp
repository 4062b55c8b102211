// Compiles generated programs and compares each level with the generator's own results.
// LUTC_SEEDS sets the number of random programs, and LUTC_FIRST_SEED where they start.
#include "compiler/Interpreter/LutInterpreter.h"
#include "compiler/Transforms/Passes.h"
#include "frontend/Frontend.h"
#include "runtime/base/Error.h"
#include "tools/random-programs/Generator.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace lutc {
namespace {

uint64_t setting(const char *name, uint64_t otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoull(text) : otherwise;
}

std::string show(const Leaves &leaves) {
  std::string text;
  for (const BigInt &leaf : leaves)
    text += (text.empty() ? "" : ", ") + leaf.get_str();
  return "[" + text + "]";
}

/// Throws `Error` at the first row with a wrong result.
void compare(const RandomProgram &program, function_ref<Leaves(const Row &)> run) {
  for (auto [row, expected] : llvm::zip_equal(program.rows, program.expected)) {
    Leaves actual = run(row);
    if (actual == expected)
      continue;
    std::string arguments;
    for (const Leaves &leaves : row)
      arguments += " " + show(leaves);
    throw Error("got " + show(actual) + ", not " + show(expected) + ", in steps, for" + arguments);
  }
}

void compareLut(const RandomProgram &program, ModuleOp module) {
  LutInterpreter interpreter(module.lookupSymbol<func::FuncOp>("main"));
  compare(program, [&](const Row &row) { return interpreter.run(row); });
}

testing::AssertionResult agreesAtEveryLevel(const RandomProgram &program) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  const char *level = "front end";
  try {
    std::string diagnostics;
    llvm::raw_string_ostream stream(diagnostics);
    OwningOpRef<ModuleOp> module = compileText(context, program.source, "generated.lut", stream);
    if (!module)
      throw Error(diagnostics);
    compareLut(program, *module);

    level = "optimised";
    PassManager passes(&context);
    buildLutOptimization(passes);
    if (failed(passes.run(*module)))
      throw Error("a pass failed");
    compareLut(program, *module);
  } catch (const Error &error) {
    return testing::AssertionFailure() << level << ": " << error.what() << "\n" << program.source;
  }
  return testing::AssertionSuccess();
}

TEST(GeneratedPrograms, RandomProgramsAgree) {
  uint64_t first = setting("LUTC_FIRST_SEED", 0);
  for (uint64_t seed : llvm::seq(first, first + setting("LUTC_SEEDS", 300)))
    EXPECT_TRUE(agreesAtEveryLevel(generateProgram(seed))) << "seed " << seed;
}

TEST(GeneratedPrograms, EveryOperatorAgreesOnEverySmallInput) {
  for (const RandomProgram &program : operatorPrograms())
    EXPECT_TRUE(agreesAtEveryLevel(program));
}

} // namespace
} // namespace lutc
