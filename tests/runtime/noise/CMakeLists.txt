lutc_add_test(NoiseTests SOURCES MeasuredNoiseTest.cpp ModelTest.cpp
  LINK LutcBootstrap LutcRingFftw LutcSimd)
