add_executable(gpu-bench GpuBench.cpp)
target_link_libraries(gpu-bench PRIVATE LutcGpu)
set_target_properties(gpu-bench PROPERTIES BUILD_RPATH $ORIGIN/../lib)
lutc_reuse_headers(LutcHeaders gpu-bench)
