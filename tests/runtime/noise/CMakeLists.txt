lutc_add_test(NoiseTests SOURCES CmuxNoiseTest.cpp MeasuredNoiseTest.cpp ModelTest.cpp
  LINK LutcBootstrap LutcRingFftw LutcSimd)
