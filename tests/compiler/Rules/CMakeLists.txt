lutc_add_test(RulesTest MLIR
  SOURCES RoundingTest.cpp WindowsTest.cpp
  LINK LutcFrontend LutcInterpreter LutcPipeline LutcSimulator gmpxx)
