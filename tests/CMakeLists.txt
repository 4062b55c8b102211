lutc_add_subdirectories()

if(LUTC_COMPILER)
  find_program(LUTC_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
  configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
  add_test(NAME lit COMMAND ${LUTC_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
  foreach(experiment sign table)
    add_test(NAME ckks-${experiment} COMMAND ${PROJECT_SOURCE_DIR}/examples/ckks/run
      ${CMAKE_CURRENT_BINARY_DIR}/ckks-${experiment} ${experiment})
    set_tests_properties(ckks-${experiment} PROPERTIES
      ENVIRONMENT LUTC=$<TARGET_FILE:lutc> SKIP_RETURN_CODE 77 RESOURCE_LOCK ckks-example)
  endforeach()
endif()
