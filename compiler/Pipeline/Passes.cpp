// The two lowerings as passes, for lutc-opt.
#include "compiler/Lowering/DigitToTfhe.h"
#include "compiler/Pipeline/Pipeline.h"
#include "runtime/base/Error.h"

namespace lutc {
namespace {

/// Replaces the module by the one that `Derived::lower` makes from it.
template <class Derived>
struct LoweringPass // NOLINT(*-crtp-*)
    : mlir::PassWrapper<Derived, mlir::OperationPass<mlir::ModuleOp>> {
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    registry.insert<digit::DigitDialect, tfhe::TfheDialect>();
  }

  void runOnOperation() override {
    mlir::ModuleOp module = this->getOperation();
    try {
      mlir::OwningOpRef<mlir::ModuleOp> lowered = static_cast<Derived *>(this)->lower(module);
      module->setAttrs((*lowered)->getAttrDictionary());
      module.getBodyRegion().takeBody(lowered->getBodyRegion());
    } catch (const Error &error) {
      mlir::emitError(module.getLoc(), error.what());
      this->signalPassFailure();
    }
  }
};

struct LutToDigitPass : LoweringPass<LutToDigitPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LutToDigitPass)

  LutToDigitPass() = default;
  LutToDigitPass(const LutToDigitPass &other) : LoweringPass(other) {}

  llvm::StringRef getArgument() const override { return "lut-to-digit"; }
  llvm::StringRef getDescription() const override { return "Plan, and lower to digits"; }

  mlir::OwningOpRef<mlir::ModuleOp> lower(mlir::ModuleOp module) {
    PlanOptions options{.log2Failure = log2Failure,
                        .threads = std::max<unsigned>(threads, 1),
                        .composable = composable};
    if (digitBits > 0)
      options.digitBits = digitBits;
    return planProgram(module, options).digits;
  }

  Option<double> log2Failure{*this, "log2-failure", llvm::cl::init(-128)};
  Option<unsigned> threads{*this, "threads", llvm::cl::init(1)};
  Option<bool> composable{*this, "composable"};
  Option<int> digitBits{*this, "digit-bits"};
};

struct DigitToTfhePass : LoweringPass<DigitToTfhePass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DigitToTfhePass)

  llvm::StringRef getArgument() const override { return "digit-to-tfhe"; }
  llvm::StringRef getDescription() const override { return "Lower digits to ciphertexts"; }

  static mlir::OwningOpRef<mlir::ModuleOp> lower(mlir::ModuleOp module) {
    return lowerDigitToTfhe(module);
  }
};

} // namespace

void registerLoweringPasses() {
  mlir::PassRegistration<LutToDigitPass>();
  mlir::PassRegistration<DigitToTfhePass>();
}

} // namespace lutc
