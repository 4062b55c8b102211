if(LUTC_COMPILER)
  set(LUTC_PYTHON ${PROJECT_SOURCE_DIR}/build/venv/bin/python CACHE FILEPATH
      "A Python that has the packages of tools/python/requirements-dev.txt")
  add_test(NAME python COMMAND ${LUTC_PYTHON} -m pytest --quiet
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT LUTC=$<TARGET_FILE:lutc>)
endif()
