lutc_add_test(TfheDialectTest
  SOURCES InterfaceTest.cpp
  LINK LutcLut LutcTfhe)
lutc_reuse_mlir_headers(TfheDialectTest)
