lutc_add_test(CheckerTest MLIR
  SOURCES CheckerTest.cpp
  LINK LutcChecker)
