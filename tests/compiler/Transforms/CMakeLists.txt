lutc_add_test(LutTransformsTest
  SOURCES EquivalenceTest.cpp RandomCircuit.cpp
  LINK LutcInterpreter LutcTransforms)
lutc_reuse_mlir_headers(LutTransformsTest)
