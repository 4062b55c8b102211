lutc_add_mlir_library(LutcPipeline
  SOURCES Passes.cpp Pipeline.cpp
  LINK LutcChecker LutcCodegen LutcPlanner LutcTransforms)
