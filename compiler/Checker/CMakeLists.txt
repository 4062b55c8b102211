lutc_add_mlir_library(LutcChecker SOURCES Analysis.cpp Checker.cpp DiagramNoise.cpp LINK LutcLut LutcTfhe)
