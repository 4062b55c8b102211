lutc_add_test(NoiseTests
  SOURCES CmuxNoiseTest.cpp MeasuredNoiseTest.cpp ModelTest.cpp TensorNoiseTest.cpp
          VariantNoiseTest.cpp
  LINK LutcBootstrap LutcRingFftw LutcSimd)
