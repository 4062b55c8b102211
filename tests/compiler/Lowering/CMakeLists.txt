lutc_add_test(LoweringTest
  SOURCES WindowsTest.cpp
  LINK LutcFrontend LutcInterpreter LutcPipeline LutcSimulator)
lutc_reuse_mlir_headers(LoweringTest)
