lutc_add_test(CpuBackendTest SOURCES CpuBackendTest.cpp LINK LutcCpu)
