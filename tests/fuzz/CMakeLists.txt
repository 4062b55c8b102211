# lutc_add_fuzzer(NAME SOURCE library...) makes the program NAME-fuzzer under LUTC_FUZZ. Otherwise it
# only gives the source a compile command, for clang-tidy.
function(lutc_add_fuzzer name source)
  if(LUTC_FUZZ)
    add_executable(${name}-fuzzer ${source})
    target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}-fuzzer OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(${name}-fuzzer PRIVATE ${ARGN})
endfunction()

lutc_add_fuzzer(data DataFuzzer.cpp LutcData LutcModel)
if(LUTC_COMPILER)
  lutc_add_fuzzer(source SourceFuzzer.cpp LutcFrontend)
  if(NOT LUTC_FUZZ)
    target_precompile_headers(source-fuzzer REUSE_FROM LutcMlir)
  endif()
endif()
