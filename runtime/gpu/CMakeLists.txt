add_library(LutcGpu STATIC
  Gpu.cpp GpuBackend.cpp GpuKeys.cpp GpuPrimitives.cpp KeySwitches.cpp Launches.cpp Recorder.cpp
  RingSteps.cpp Runner.cpp Translator.cpp)
target_link_libraries(LutcGpu PUBLIC LutcSeam ${CMAKE_DL_LIBS})
# The kernels' headers have Clang's `#pragma unroll`.
target_compile_options(LutcGpu PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-unknown-pragmas>)
