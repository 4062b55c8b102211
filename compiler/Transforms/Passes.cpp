#include "compiler/Transforms/Passes.h"

#include "compiler/Transforms/Sweeps.h"

#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

using namespace mlir;

namespace lutc {
namespace {

using namespace lut;

struct Sweep {
  void (*run)(Rewriter &);
  StringLiteral name, summary;
};

constexpr Sweep sweeps[] = {
    {balanceChains, "lut-balance-chains", "Give runs of one associative operation a small depth"},
    {dropHighBits, "lut-drop-high-bits", "Compute modulo 2^k what is only used modulo 2^k"},
    {dropLowBits, "lut-drop-low-bits", "Move constant right shifts toward the inputs"},
    {fuseTables, "lut-fuse-tables", "Turn expressions of few combinations into one lookup"},
    {gatherUpdates, "lut-gather-updates", "Move the condition of an update into what is added"},
    {invertDivisors, "lut-invert-divisors", "Divide by a public value as by a constant"},
    {mergeSums, "lut-merge-sums", "Merge nested sums into one weighted sum"},
    {reduceStrength, "lut-reduce-strength", "Replace operations by cheaper ones"},
    {relaxNarrows, "lut-relax-narrows", "Avoid clamping values that a condition discards"},
    {simplify, "lut-simplify", "Fold, infer ranges and share equal operations"},
    {simplifyTables, "lut-simplify-tables", "Trim tables, and turn affine ones into sums"},
    {tabulatePublic, "lut-tabulate-public", "Turn expressions with public operands into tables"},
    {tightenRanges, "lut-tighten-ranges", "Find the ranges of small expressions by enumeration"},
};

bool isLutFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() || function.getNumArguments() != 0)
    return false;
  return llvm::all_of(function.front().without_terminator(),
                      [](Operation &op) { return isa_and_present<LutDialect>(op.getDialect()); });
}

class SweepPass : public PassWrapper<SweepPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SweepPass)

  explicit SweepPass(const Sweep &sweep) : sweep(sweep) {}

  StringRef getName() const override { return sweep.name; }
  StringRef getArgument() const override { return sweep.name; }
  StringRef getDescription() const override { return sweep.summary; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LutDialect>();
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!isLutFunction(function))
        continue;
      Rewriter rewriter(function);
      sweep.run(rewriter);
    }
    eraseUnusedTables(getOperation());
  }

private:
  Sweep sweep;
};

} // namespace

void buildLutOptimization(OpPassManager &onModule) {
  // Narrows go early, while conditions still have the form that they were written in. Sums are
  // merged before their weights are reduced, and again once the wraps between them are gone.
  for (auto *run :
       {simplify, relaxNarrows, reduceStrength, gatherUpdates, balanceChains, tabulatePublic,
        invertDivisors, mergeSums, dropLowBits, simplify, tightenRanges, dropHighBits, mergeSums,
        simplify, fuseTables, simplifyTables, mergeSums, simplify})
    onModule.addPass(std::make_unique<SweepPass>(
        *llvm::find_if(sweeps, [&](const Sweep &sweep) { return sweep.run == run; })));
}

void registerLutPasses() {
  for (const Sweep &sweep : sweeps)
    registerPass([&sweep] { return std::make_unique<SweepPass>(sweep); });
  PassPipelineRegistration<>("lut-optimize", "Run every optimisation on the lut dialect",
                             buildLutOptimization);
}

} // namespace lutc
