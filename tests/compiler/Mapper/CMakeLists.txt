lutc_add_test(MapperTest MLIR
  SOURCES ClassesTest.cpp CoverTest.cpp PrinciplesTest.cpp SearchTest.cpp
  LINK LutcFrontend LutcPipeline gmpxx)
