lutc_add_test(CoreTests SOURCES KeysTest.cpp ParallelTest.cpp RandomTest.cpp LINK LutcCore LutcSimd)
