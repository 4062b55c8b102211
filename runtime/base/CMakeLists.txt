find_library(GMP_LIBRARY gmp REQUIRED)
add_library(LutcBase INTERFACE)
target_link_libraries(LutcBase INTERFACE ${GMP_LIBRARY})

find_package(Threads REQUIRED)
add_library(LutcParallel STATIC Parallel.cpp Processors.cpp TaskQueue.cpp)
target_link_libraries(LutcParallel PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
