lutc_add_test(MeasurementTest
  SOURCES FailureRateTest.cpp MeasurementTest.cpp
  LINK LutcFrontend LutcMeasurement LutcPipeline LutcSimulator gmpxx)
lutc_reuse_mlir_headers(MeasurementTest)
