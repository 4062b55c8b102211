if(LUTC_COMPILER)
  add_executable(lutc Calibrate.cpp Commands.cpp Compilation.cpp Fmt.cpp Main.cpp Noise.cpp Run.cpp
    Lsp/Document.cpp Lsp/Problems.cpp Lsp/Server.cpp Lsp/Symbols.cpp Lsp/Times.cpp)
  target_link_libraries(lutc PRIVATE LutcApp LutcFrontend LutcInterpreter LutcReport LutcSimulator)
  target_link_libraries(lutc PRIVATE LutcCalibration LutcMeasurement)
  if(LLVM_VERSION_MAJOR LESS 22)
    target_link_libraries(lutc PRIVATE MLIRLspServerSupportLib)
  endif()
  # Where it finds the CUDA back end.
  set_target_properties(lutc PROPERTIES BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
  lutc_reuse_headers(LutcMlir lutc)
  set_source_files_properties(Main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS LUTC_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)
endif()
