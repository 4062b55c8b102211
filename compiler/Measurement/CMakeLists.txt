lutc_add_mlir_library(LutcMeasurement
  SOURCES Excerpt.cpp Format.cpp Measurement.cpp NoiselessRow.cpp Probes.cpp Tally.cpp
  LINK LutcChecker LutcExec LutcInterpreter)
