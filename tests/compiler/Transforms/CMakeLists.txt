lutc_add_test(LutTransformsTest MLIR
  SOURCES EquivalenceTest.cpp RandomCircuit.cpp
  LINK LutcInterpreter LutcTransforms)
