lutc_add_test(CodegenTest
  SOURCES EncryptedTest.cpp ExecutableTest.cpp PublicTest.cpp ScheduleTest.cpp
  LINK LutcApp LutcChecker LutcCodegen LutcSimulator gmpxx)
lutc_reuse_mlir_headers(CodegenTest)
