lutc_add_test(CodegenTest MLIR
  SOURCES EncryptedTest.cpp ExecutableTest.cpp PublicTest.cpp ScheduleTest.cpp
  LINK LutcApp LutcChecker LutcCodegen LutcSimulator gmpxx)
