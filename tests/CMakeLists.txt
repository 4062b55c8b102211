lutc_add_subdirectories()

if(LUTC_COMPILER)
  find_program(LUTC_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
  configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
  add_test(NAME lit COMMAND ${LUTC_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
endif()
