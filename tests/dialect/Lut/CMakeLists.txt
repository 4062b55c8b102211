lutc_add_test(LutDialectTest MLIR SOURCES BuilderTest.cpp RangesTest.cpp LINK LutcLut)
