if(LUTC_COMPILER)
  lutc_add_test(GeneratedProgramsTest
    SOURCES GeneratedProgramsTest.cpp
    LINK LutcFrontend LutcInterpreter LutcRandomPrograms LutcTransforms)
  lutc_reuse_mlir_headers(GeneratedProgramsTest)
endif()
