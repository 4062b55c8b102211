lutc_add_test(RingTests SOURCES RingTest.cpp LINK LutcCore LutcRingFftw LutcSimd)
