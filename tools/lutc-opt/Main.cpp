// Runs any of lutc's passes on MLIR text.
#include "compiler/Checker/Checker.h"
#include "compiler/Codegen/Codegen.h"
#include "compiler/Pipeline/Pipeline.h"
#include "compiler/Transforms/Passes.h"
#include "dialect/Digit/Digit.h"
#include "dialect/Lut/Lut.h"
#include "dialect/Tfhe/Tfhe.h"

#include <mlir/Tools/mlir-opt/MlirOptMain.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::func::FuncDialect>();
  registry.insert<lutc::lut::LutDialect>();
  registry.insert<lutc::digit::DigitDialect>();
  registry.insert<lutc::tfhe::TfheDialect>();

  lutc::registerLutPasses();
  lutc::registerLoweringPasses();
  lutc::registerTfheCheckPass();
  lutc::registerTfheToLlvmPass();

  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "lutc's pass driver\n", registry));
}
