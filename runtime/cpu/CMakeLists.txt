add_library(LutcCpu STATIC CpuBackend.cpp CpuKeys.cpp Footprint.cpp ResultStore.cpp)
target_link_libraries(LutcCpu PUBLIC LutcSeam)
