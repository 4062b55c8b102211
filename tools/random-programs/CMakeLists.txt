add_library(LutcRandomPrograms STATIC
  Draft.cpp Expression.cpp FlowPrograms.cpp FlowTerms.cpp Generator.cpp OperatorPrograms.cpp
  Operands.cpp Shapes.cpp Writer.cpp)
target_link_libraries(LutcRandomPrograms PUBLIC LutcBase)
lutc_reuse_headers(LutcHeaders LutcRandomPrograms)

if(LUTC_COMPILER)
  add_executable(lutc-random-programs Comparison.cpp Main.cpp)
  target_link_libraries(lutc-random-programs PRIVATE
    LutcApp LutcFrontend LutcInterpreter LutcPipeline LutcRandomPrograms LutcSimulator)
  lutc_reuse_headers(LutcMlir lutc-random-programs)
  set_source_files_properties(Main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)
endif()
