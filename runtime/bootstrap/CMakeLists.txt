add_library(LutcBootstrap STATIC Extraction.cpp Ginx.cpp PackBaseAware.cpp PackTrace.cpp Packing.cpp)
target_link_libraries(LutcBootstrap PUBLIC LutcCore PRIVATE LutcSimd)
