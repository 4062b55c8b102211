if(LUTC_COMPILER)
  add_executable(lutc-opt Main.cpp)
  target_link_libraries(lutc-opt PRIVATE
    LutcChecker
    LutcCodegen
    LutcLut
    LutcPipeline
    LutcTransforms
  )
  lutc_reuse_headers(LutcMlir lutc-opt)
endif()
