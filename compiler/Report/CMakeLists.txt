lutc_add_mlir_library(LutcReport SOURCES Json.cpp Report.cpp Text.cpp LINK LutcPipeline)
