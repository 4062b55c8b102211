if(LUTC_COMPILER)
  add_executable(lutc-opt Main.cpp)
  target_link_libraries(lutc-opt PRIVATE
    LutcChecker
    LutcCodegen
    LutcLut
    LutcTransforms
  )
  target_precompile_headers(lutc-opt REUSE_FROM LutcMlir)
  # The precompiled header was built as position-independent library code.
  set_target_properties(lutc-opt PROPERTIES POSITION_INDEPENDENT_CODE OFF COMPILE_OPTIONS -fPIC)
endif()
