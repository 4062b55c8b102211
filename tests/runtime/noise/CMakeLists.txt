lutc_add_test(NoiseTests
  SOURCES CmuxNoiseTest.cpp MeasuredNoiseTest.cpp ModelTest.cpp TensorNoiseTest.cpp
  LINK LutcBootstrap LutcRingFftw LutcSimd)
