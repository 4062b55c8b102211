lutc_add_dialect(Lut lut)
lutc_add_mlir_library(LutcLut
  SOURCES Builder.cpp Evaluate.cpp Lut.cpp LutOps.cpp Ranges.cpp Relations.cpp SourceRange.cpp
  LINK LutcModel
  DEPENDS LutcLutIncGen)
