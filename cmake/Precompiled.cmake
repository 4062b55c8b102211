# Precompiled headers. They shorten clang-tidy's time as well as the compiler's.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp CONTENT "")

# lutc_precompile(NAME header...) makes a library that holds these headers and the common ones.
function(lutc_precompile name)
  add_library(${name} STATIC ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp)
  # With a timestamp in it, ccache would never find the header again.
  target_compile_options(${name} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_precompile_headers(${name} PRIVATE
    <algorithm> <bit> <cmath> <filesystem> <functional> <map> <memory> <optional> <span> <sstream>
    <unordered_map> <variant> <vector> <gmpxx.h> ${ARGN})
endfunction()

# lutc_reuse_headers(HOLDER target...) gives targets the headers that HOLDER has precompiled. They
# must be compiled as it is, so a file with options of its own needs SKIP_PRECOMPILE_HEADERS.
function(lutc_reuse_headers holder)
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM ${holder})
    # Programs would get -fPIE, and libraries -fPIC.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
  endforeach()
endfunction()

lutc_precompile(LutcHeaders)
