add_library(LutcBootstrap STATIC Extraction.cpp Ginx.cpp PackTrace.cpp)
target_link_libraries(LutcBootstrap PUBLIC LutcCore)
