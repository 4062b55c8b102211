lutc_add_test(CheckerTest
  SOURCES CheckerTest.cpp
  LINK LutcChecker)
lutc_reuse_mlir_headers(CheckerTest)
