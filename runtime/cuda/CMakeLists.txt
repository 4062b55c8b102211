# Clang compiles the kernels to PTX by itself, and the library finds NVIDIA's driver when it runs.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

set(list ${PROJECT_SOURCE_DIR}/runtime/kernels/Kernels.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
file(STRINGS ${list} lines REGEX "^LUTC_")
set(modules)
foreach(line ${lines})
  string(REGEX REPLACE "^[A-Z_]+\\(([A-Za-z0-9]+),.*" "\\1" name "${line}")
  set(architecture sm_75)
  if(name MATCHES "^Spread")
    set(architecture sm_90)
  endif()
  add_custom_command(OUTPUT ${name}.ptx DEPENDS Kernel.cu DEPFILE ${name}.d
    COMMAND ${CMAKE_CXX_COMPILER} -x cuda -std=c++20 --cuda-device-only -nocudainc -nocudalib
            --cuda-gpu-arch=${architecture} --cuda-feature=+ptx81 -Wall -O3 -ffp-contract=off
            -mllvm -inline-threshold=1000000 -I${PROJECT_SOURCE_DIR} -DLUTC_KERNEL_NAME=${name}
            -MD -MF ${name}.d -S ${CMAKE_CURRENT_SOURCE_DIR}/Kernel.cu -o ${name}.ptx)
  list(APPEND modules ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
endforeach()

add_library(LutcCuda MODULE CudaDriver.cpp ${modules})
set_target_properties(LutcCuda PROPERTIES OUTPUT_NAME lutc-cuda)
set_source_files_properties(CudaDriver.cpp PROPERTIES OBJECT_DEPENDS "${modules}")
# The assembler looks for the modules there too.
target_include_directories(LutcCuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(LutcCuda PRIVATE ${CMAKE_DL_LIBS})
