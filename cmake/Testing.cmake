find_package(GTest REQUIRED)

# What a test program is built with, precompiled headers among it.
function(lutc_add_test_base name)
  lutc_precompile(${name} <gmock/gmock.h> ${ARGN})
  target_link_libraries(${name} PUBLIC GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PUBLIC LUTC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PUBLIC -O1)
endfunction()

lutc_add_test_base(LutcTest)
if(LUTC_COMPILER)
  lutc_add_test_base(LutcMlirTest ${LUTC_MLIR_HEADERS})
  target_link_libraries(LutcMlirTest PUBLIC LutcMlir)
endif()

# lutc_add_test(NAME [MLIR] SOURCES file... LINK library...) builds a GoogleTest program that ctest
# runs. MLIR is for one that includes MLIR's headers.
function(lutc_add_test name)
  cmake_parse_arguments(ARG "MLIR" "" "SOURCES;LINK" ${ARGN})
  set(base LutcTest)
  if(ARG_MLIR)
    set(base LutcMlirTest)
  endif()
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LINK} ${base})
  lutc_reuse_headers(${base} ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
