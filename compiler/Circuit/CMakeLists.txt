lutc_add_mlir_library(LutcCircuit
  SOURCES Apply.cpp CircuitBits.cpp CircuitBuilder.cpp CircuitWide.cpp Composition.cpp
          Decisions.cpp FullDomain.cpp Integer.cpp Selector.cpp Tally.cpp Techniques.cpp TestVector.cpp
  LINK LutcLut LutcDigit)
