lutc_add_test(LoweringTest
  SOURCES WindowsTest.cpp
  LINK LutcFrontend LutcInterpreter LutcPipeline LutcSimulator gmpxx)
lutc_reuse_mlir_headers(LoweringTest)
