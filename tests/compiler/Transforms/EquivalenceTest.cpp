// Each pass, and all together, on random circuits and every input. The interpreter also checks
// each value against its range. LUTC_SEEDS sets the number of circuits.
#include "compiler/Interpreter/LutInterpreter.h"
#include "compiler/Transforms/Passes.h"
#include "runtime/base/Error.h"
#include "tests/compiler/Transforms/RandomCircuit.h"

#include <gtest/gtest.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Support/DebugStringHelper.h>

using namespace mlir;

namespace lutc {
namespace {

func::FuncOp mainOf(ModuleOp module) { return module.lookupSymbol<func::FuncOp>("main"); }

uint64_t seedCount() {
  const char *text = std::getenv("LUTC_SEEDS");
  return text ? std::stoull(text) : 300;
}

/// Empty if they agree.
std::string difference(const RandomCircuit &circuit, ModuleOp changed) {
  for (auto [before, after] : llvm::zip_equal(mainOf(*circuit.module).getResultTypes(),
                                              mainOf(changed).getResultTypes())) {
    auto old = cast<lut::IntType>(before), now = cast<lut::IntType>(after);
    if (!old.getRange().contains(now.getRange()) || (old.isPublic() && !now.isPublic()))
      return "less is known about a result";
  }
  LutInterpreter original(mainOf(*circuit.module)), optimized(mainOf(changed));
  try {
    for (auto [index, row] : llvm::enumerate(circuit.rows))
      if (original.run(row) != optimized.run(row))
        return "the results differ on row " + std::to_string(index);
  } catch (const Error &error) {
    return error.what();
  }
  return "";
}

struct Equivalence : testing::TestWithParam<const char *> {
  static void SetUpTestSuite() { registerLutPasses(); }
};

TEST_P(Equivalence, KeepsResultsAndRangesTrue) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  PassManager passes(&context);
  ASSERT_TRUE(succeeded(parsePassPipeline(GetParam(), passes)));
  for (uint64_t seed = 0; seed < seedCount(); ++seed) {
    RandomCircuit circuit = makeRandomCircuit(context, seed);
    ASSERT_TRUE(succeeded(verify(*circuit.module))) << "seed " << seed;
    OwningOpRef<ModuleOp> changed = circuit.module->clone();
    ASSERT_TRUE(succeeded(passes.run(*changed))) << "seed " << seed;
    ASSERT_EQ(difference(circuit, *changed), "") << "seed " << seed << "\n"
                                                 << debugString(*circuit.module) << "\n"
                                                 << debugString(*changed);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Passes, Equivalence,
    testing::Values("lut-balance-chains", "lut-drop-high-bits", "lut-drop-low-bits",
                    "lut-gather-updates", "lut-invert-divisors", "lut-tabulate-public",
                    "lut-fuse-tables", "lut-merge-sums", "lut-reduce-strength", "lut-relax-narrows",
                    "lut-simplify", "lut-simplify-tables", "lut-tighten-ranges", "lut-optimize",
                    "lut-tighten-ranges,lut-relax-narrows", "lut-optimize,lut-optimize"));

TEST(Syntax, RandomCircuitsAreReadAsTheyArePrinted) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  for (uint64_t seed = 0; seed < 50; ++seed) {
    std::string text = debugString(*makeRandomCircuit(context, seed).module);
    OwningOpRef<ModuleOp> read = parseSourceString<ModuleOp>(text, &context);
    ASSERT_TRUE(read) << text;
    EXPECT_EQ(debugString(*read), text);
  }
}

} // namespace
} // namespace lutc
