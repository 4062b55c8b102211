add_subdirectory(Syntax)
find_library(MPFR_LIBRARY mpfr REQUIRED)

lutc_add_mlir_library(LutcFrontend
  SOURCES Diagnostics.cpp Frontend.cpp Sources.cpp
          Elaborator/Builtins.cpp Elaborator/Checks.cpp Elaborator/Declarations.cpp
          Elaborator/Expressions.cpp Elaborator/Items.cpp Elaborator/Load.cpp
          Elaborator/Operators.cpp Elaborator/RealFunction.cpp Elaborator/RealMath.cpp
          Elaborator/Selections.cpp Elaborator/Statements.cpp
          Syntax/Literals.cpp Syntax/Reader.cpp
          Values/Arithmetic.cpp Values/Circuit.cpp Values/Context.cpp Values/Indexing.cpp
          Values/Logic.cpp Values/Type.cpp Values/Value.cpp
  LINK LutcLut LutcData ${MPFR_LIBRARY})
target_link_libraries(LutcFrontend PRIVATE LutcGrammar)
