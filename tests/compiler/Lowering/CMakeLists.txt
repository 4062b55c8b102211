lutc_add_test(LoweringTest MLIR
  SOURCES WindowsTest.cpp
  LINK LutcFrontend LutcInterpreter LutcPipeline LutcSimulator gmpxx)
