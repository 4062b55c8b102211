lutc_add_dialect(Tfhe tfhe)
lutc_add_mlir_library(LutcTfhe
  SOURCES Builder.cpp Declarations.cpp Path.cpp Tfhe.cpp Verify.cpp
  LINK LutcModel
  DEPENDS LutcTfheIncGen)
