if(LUTC_COMPILER)
  # Emscripten is installed, and the package built, only when this test is chosen.
  add_test(NAME browser COMMAND ${PROJECT_SOURCE_DIR}/tools/dev browser test)
  set_tests_properties(browser PROPERTIES
    ENVIRONMENT LUTC=$<TARGET_FILE:lutc> SKIP_RETURN_CODE 77)
endif()
