add_library(LutcBootstrap STATIC
  Automorphism.cpp CkksSwitch.cpp CmuxDiagram.cpp Extraction.cpp Forms.cpp Ggsw.cpp Ginx.cpp
  PackBaseAware.cpp PackTrace.cpp Packing.cpp PrivateKeySwitch.cpp RingSwitch.cpp Rotation.cpp
  TensorProduct.cpp Unfolded.cpp)
target_link_libraries(LutcBootstrap PUBLIC LutcCore PRIVATE LutcSimd)
