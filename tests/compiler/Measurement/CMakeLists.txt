lutc_add_test(MeasurementTest
  SOURCES FailureRateTest.cpp MeasurementTest.cpp
  LINK LutcApp LutcFrontend LutcMeasurement LutcPipeline LutcSimulator gmpxx)
lutc_reuse_mlir_headers(MeasurementTest)
