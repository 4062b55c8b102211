if(LUTC_COMPILER)
  lutc_add_subdirectories()
endif()
