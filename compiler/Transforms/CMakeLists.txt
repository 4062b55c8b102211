lutc_add_mlir_library(LutcTransforms
  SOURCES BalanceChains.cpp Cone.cpp DropHighBits.cpp DropLowBits.cpp FuseTables.cpp
          GatherUpdates.cpp Implications.cpp InvertDivisors.cpp MergeSums.cpp Passes.cpp
          ReduceStrength.cpp RelaxNarrows.cpp Rewriter.cpp Simplify.cpp SimplifyTables.cpp
          TabulatePublic.cpp TightenRanges.cpp
  LINK LutcLut)
