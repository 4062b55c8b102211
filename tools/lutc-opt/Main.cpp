// Runs any of lutc's passes on MLIR text.
#include "compiler/Transforms/Passes.h"
#include "dialect/Lut/Lut.h"

#include <mlir/Tools/mlir-opt/MlirOptMain.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::func::FuncDialect>();
  registry.insert<lutc::lut::LutDialect>();

  lutc::registerLutPasses();

  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "lutc's pass driver\n", registry));
}
