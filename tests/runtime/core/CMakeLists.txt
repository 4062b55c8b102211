lutc_add_test(CoreTests SOURCES KeysTest.cpp ParallelTest.cpp ProcessorsTest.cpp RandomTest.cpp
          TaskQueueTest.cpp
  LINK LutcCore LutcSimd)
