find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Holds the precompiled MLIR headers, which cut a file's compile time about tenfold.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp CONTENT "")
add_library(LutcMlir STATIC ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp)
target_include_directories(LutcMlir SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                                                  ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(LutcMlir PUBLIC MLIR LLVM)
target_compile_options(LutcMlir PUBLIC "SHELL:-Xclang -fno-pch-timestamp")
target_precompile_headers(LutcMlir PRIVATE
  <algorithm> <filesystem> <functional> <map> <optional> <span> <unordered_map> <variant> <vector>
  <gmpxx.h>
  <llvm/ADT/TypeSwitch.h>
  <llvm/Support/FormatVariadic.h>
  <mlir/Bytecode/BytecodeOpInterface.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/IR/Builders.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/OpImplementation.h>
  <mlir/IR/PatternMatch.h>
  <mlir/Interfaces/SideEffectInterfaces.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>)

# lutc_add_mlir_library(NAME SOURCES file... LINK library... DEPENDS target...)
function(lutc_add_mlir_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK;DEPENDS" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC LutcMlir ${ARG_LINK})
  target_precompile_headers(${name} REUSE_FROM LutcMlir)
  if(ARG_DEPENDS)
    add_dependencies(${name} ${ARG_DEPENDS})
  endif()
endfunction()

# Gives a program the precompiled headers. It must then be compiled as the libraries are.
function(lutc_reuse_mlir_headers name)
  target_precompile_headers(${name} REUSE_FROM LutcMlir)
  get_target_property(options ${name} COMPILE_OPTIONS)
  list(REMOVE_ITEM options -O1)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF
                                           COMPILE_OPTIONS "${options};-fPIC")
endfunction()

# lutc_add_dialect(Lut lut) turns dialect/Lut/Lut.td into
# "dialect/Lut/Lut{Dialect,Types,Attrs,Ops}.{h,cpp}.inc",
# built by the target LutcLutIncGen.
function(lutc_add_dialect name mnemonic)
  set(directory ${PROJECT_BINARY_DIR}/generated/dialect/${name})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.td)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  file(MAKE_DIRECTORY ${directory})
  set(parts Dialect Types Attrs Ops)
  set(generators dialect typedef attrdef op)
  set(extensions h cpp)
  set(forms decls defs)
  foreach(part generator IN ZIP_LISTS parts generators)
    foreach(extension form IN ZIP_LISTS extensions forms)
      set(output ${directory}/${name}${part}.${extension}.inc)
      add_custom_command(OUTPUT ${output} DEPENDS ${source}
        COMMAND ${MLIR_TABLEGEN_EXE} -gen-${generator}-${form} -dialect=${mnemonic}
                -typedefs-dialect=${mnemonic} -attrdefs-dialect=${mnemonic}
                ${includes} ${source} -o ${output})
      list(APPEND outputs ${output})
    endforeach()
  endforeach()
  add_custom_target(Lutc${name}IncGen DEPENDS ${outputs})
endfunction()
