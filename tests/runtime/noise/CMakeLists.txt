lutc_add_test(NoiseTests
  SOURCES CkksNoiseTest.cpp CmuxNoiseTest.cpp MeasuredNoiseTest.cpp ModelTest.cpp
          PublicKeyNoiseTest.cpp ShrinkingNoiseTest.cpp TensorNoiseTest.cpp VariantNoiseTest.cpp
  LINK LutcExec LutcRingFftw LutcSimd)
