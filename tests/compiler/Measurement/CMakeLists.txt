lutc_add_test(MeasurementTest MLIR
  SOURCES FailureRateTest.cpp MeasurementTest.cpp
  LINK LutcApp LutcFrontend LutcMeasurement LutcPipeline LutcSimulator gmpxx)
