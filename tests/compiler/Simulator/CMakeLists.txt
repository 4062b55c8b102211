lutc_add_test(SimulatorTest MLIR
  SOURCES SimulatorTest.cpp
  LINK LutcChecker LutcSimulator gmpxx)
