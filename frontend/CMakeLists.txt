add_subdirectory(Syntax)
find_library(MPFR_LIBRARY mpfr REQUIRED)

file(READ Elaborator/Library.lut library)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Elaborator/Library.lut)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/frontend/Library.inc
     CONTENT "R\"lut(@library@)lut\"\n" @ONLY)

lutc_add_mlir_library(LutcFrontend
  SOURCES Diagnostics.cpp Frontend.cpp Session.cpp Sources.cpp
          Elaborator/Builtins.cpp Elaborator/Calls.cpp Elaborator/Checks.cpp
          Elaborator/Declarations.cpp Elaborator/Exits.cpp Elaborator/Expressions.cpp
          Elaborator/Items.cpp Elaborator/Library.cpp Elaborator/Load.cpp Elaborator/Loops.cpp
          Elaborator/MethodAdvice.cpp
          Elaborator/NamedTypes.cpp Elaborator/Operators.cpp Elaborator/Patterns.cpp
          Elaborator/DebugLines.cpp Elaborator/RealFunction.cpp Elaborator/RealMath.cpp
          Elaborator/Selections.cpp Elaborator/Statements.cpp Elaborator/Watch.cpp
          Format/Format.cpp Format/Gap.cpp Format/Layout.cpp Syntax/Literals.cpp Syntax/Reader.cpp
          Syntax/Shorthands.cpp
          Values/Arithmetic.cpp Values/Circuit.cpp Values/Context.cpp Values/FirstOf.cpp
          Values/Indexing.cpp Values/Logic.cpp Values/Type.cpp Values/Value.cpp
  LINK LutcLut LutcData ${MPFR_LIBRARY})
target_link_libraries(LutcFrontend PRIVATE LutcGrammar)
