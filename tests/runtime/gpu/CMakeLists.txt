find_package(Boost REQUIRED CONFIG COMPONENTS context)
add_library(LutcEmulatedGpu MODULE Emulator.cpp)
target_link_libraries(LutcEmulatedGpu PRIVATE Boost::context)
set(emulated ${PROJECT_BINARY_DIR}/tests/emulated)
set_target_properties(LutcEmulatedGpu PROPERTIES OUTPUT_NAME lutc-cuda
  LIBRARY_OUTPUT_DIRECTORY ${emulated} LINK_FLAGS -Wl,-Bsymbolic)
# It rounds as a GPU does, and without the processor's own fused multiply-add it would crawl.
target_compile_options(LutcEmulatedGpu PRIVATE -ffp-contract=off -fno-strict-aliasing
  -fno-semantic-interposition -Wno-pass-failed)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(LutcEmulatedGpu PRIVATE -mfma)
endif()

# With LD_LIBRARY_PATH set to the build's `lib`, the same program tests a real GPU.
lutc_add_test(GpuTests SOURCES BackendTest.cpp EvaluatorPoolTest.cpp GpuNoiseTest.cpp
              PrimitivesTest.cpp RecorderTest.cpp
              LINK LutcExec LutcRingFftw LutcSimd)
set_target_properties(GpuTests PROPERTIES BUILD_RPATH ${emulated})
add_dependencies(GpuTests LutcEmulatedGpu)
