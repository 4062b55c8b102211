lutc_add_mlir_library(LutcInterpreter
  SOURCES DigitInterpreter.cpp LutInterpreter.cpp
  LINK LutcLut LutcDigit)
