find_library(GMP_LIBRARY gmp REQUIRED)
add_library(LutcBase INTERFACE)
target_link_libraries(LutcBase INTERFACE ${GMP_LIBRARY})
