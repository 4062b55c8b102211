lutc_add_test(BootstrapTests SOURCES BootstrapTest.cpp LINK LutcBootstrap LutcRingFftw LutcSimd)
