lutc_add_mlir_library(LutcSimulator SOURCES Simulator.cpp Steps.cpp LINK LutcInterpreter LutcTfhe)
