find_package(hwy REQUIRED)

# The Highway targets that kernels are compiled for. SVE is left to NEON because its vectors cannot
# be kept in arrays, and the portable target is the plain scalar one. Highway would leave that out
# wherever its baseline has vectors, but LUTC_SIMD can ask for it.
add_library(LutcSimd INTERFACE)
target_link_libraries(LutcSimd INTERFACE hwy::hwy)
target_compile_definitions(LutcSimd INTERFACE HWY_BROKEN_EMU128=1 HWY_COMPILE_ALL_ATTAINABLE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

add_library(LutcRing STATIC
  Buffer.cpp FftKernel.cpp FftPlan.cpp FftRing.cpp InstructionSet.cpp Loops.cpp NttKernel.cpp NttPlan.cpp
  NttRing.cpp RealRing.cpp Ring.cpp SecretProduct.cpp SplitKernel.cpp SplitRing.cpp)
target_link_libraries(LutcRing PUBLIC LutcModel PRIVATE LutcSimd)
# This changes only the order of instructions, which matters in the kernel's long unrolled blocks.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mtune=znver4 LUTC_HAS_ZEN4_TUNING)
if(LUTC_HAS_ZEN4_TUNING AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(FftKernel.cpp SplitKernel.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -mtune=znver4)
endif()

# FFTW is under the GPL, so nothing links this library unless it needs the back end.
find_library(FFTW_LIBRARY fftw3 REQUIRED)
add_library(LutcRingFftw STATIC FftwRing.cpp)
target_link_libraries(LutcRingFftw PUBLIC LutcRing PRIVATE ${FFTW_LIBRARY})
