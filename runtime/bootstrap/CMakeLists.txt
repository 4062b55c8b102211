add_library(LutcBootstrap STATIC
  CmuxDiagram.cpp Extraction.cpp Forms.cpp Ggsw.cpp Ginx.cpp PackBaseAware.cpp PackTrace.cpp
  Packing.cpp PrivateKeySwitch.cpp TensorProduct.cpp)
target_link_libraries(LutcBootstrap PUBLIC LutcCore PRIVATE LutcSimd)
