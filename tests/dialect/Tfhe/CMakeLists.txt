lutc_add_test(TfheDialectTest MLIR
  SOURCES InterfaceTest.cpp
  LINK LutcLut LutcTfhe)
