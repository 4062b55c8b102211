# find_package(lutc) gives lutc::runtime, the compiler lutc::lutc, and lutc_add_library.
include(${CMAKE_CURRENT_LIST_DIR}/lutcTargets.cmake)

# lutc_add_library(NAME PROGRAM [OPTIONS option...] [DEPENDS file...]) compiles PROGRAM to libNAME.so
# and NAME.h, which come with linking the target NAME. DEPENDS lists what it imports or loads.
function(lutc_add_library name program)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "OPTIONS;DEPENDS")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lutc_add_library: put '${ARG_UNPARSED_ARGUMENTS}' after OPTIONS or DEPENDS")
  endif()
  if(NOT TARGET lutc::lutc)
    message(FATAL_ERROR "lutc_add_library needs the compiler, but only lutc's runtime is installed")
  endif()
  get_filename_component(program "${program}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.lutc")
  set(library "${folder}/lib${name}.so")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${library}" "${folder}/${name}.h"
    COMMAND lutc::lutc build "${program}" --emit shared -o "${library}" ${ARG_OPTIONS}
    DEPENDS lutc::lutc "${program}" ${ARG_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  add_custom_target(${name}.build DEPENDS "${library}")
  add_library(${name} SHARED IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${library}"
    IMPORTED_SONAME lib${name}.so INTERFACE_INCLUDE_DIRECTORIES "${folder}"
    INTERFACE_LINK_LIBRARIES lutc::runtime)
  add_dependencies(${name} ${name}.build)
endfunction()
