lutc_add_test(RingTests
  SOURCES DecompositionTest.cpp NttTest.cpp RingTest.cpp
  LINK LutcCore LutcRingFftw LutcSimd)
