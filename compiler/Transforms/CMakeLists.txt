lutc_add_mlir_library(LutcTransforms
  SOURCES Cone.cpp DropHighBits.cpp DropLowBits.cpp FuseTables.cpp Implications.cpp MergeSums.cpp
          Passes.cpp ReduceStrength.cpp RelaxNarrows.cpp Rewriter.cpp Simplify.cpp
          SimplifyTables.cpp TightenRanges.cpp
  LINK LutcLut)
