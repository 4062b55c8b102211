find_library(GMP_LIBRARY gmp REQUIRED)
add_library(LutcBase INTERFACE)
target_link_libraries(LutcBase INTERFACE ${GMP_LIBRARY})

# Debian's libomp depends on LLVM, and clang does not generate calls to libgomp, so g++ compiles the
# one file that uses OpenMP. libgomp is linked statically, so built programs need not find it.
find_program(LUTC_GXX g++ REQUIRED)
find_package(Threads REQUIRED)
execute_process(COMMAND ${LUTC_GXX} -print-file-name=libgomp.a
  OUTPUT_VARIABLE gomp OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(LUTC_GOMP_LIBRARY ${gomp} CACHE FILEPATH "The static OpenMP library that goes with LUTC_GXX")
add_custom_command(OUTPUT Parallel.o
  COMMAND ${LUTC_GXX} -std=c++20 -O2 -fPIC -fopenmp -Wall -Wextra -I${PROJECT_SOURCE_DIR}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/Parallel.cpp -o Parallel.o
  DEPENDS Parallel.cpp Parallel.h)
add_library(LutcParallel STATIC ${CMAKE_CURRENT_BINARY_DIR}/Parallel.o)
set_target_properties(LutcParallel PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(LutcParallel PUBLIC ${LUTC_GOMP_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
