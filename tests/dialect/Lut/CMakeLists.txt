lutc_add_test(LutDialectTest SOURCES BuilderTest.cpp RangesTest.cpp LINK LutcLut)
lutc_reuse_mlir_headers(LutDialectTest)
