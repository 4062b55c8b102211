lutc_add_test(SimulatorTest
  SOURCES SimulatorTest.cpp
  LINK LutcChecker LutcSimulator gmpxx)
lutc_reuse_mlir_headers(SimulatorTest)
