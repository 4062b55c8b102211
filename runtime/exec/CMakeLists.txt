# The seam, which back ends build on; and then what chooses among them and drives one.
add_library(LutcSeam STATIC Backend.cpp ResultLayout.cpp)
target_link_libraries(LutcSeam PUBLIC LutcBootstrap LutcParallel LutcModel)

add_library(LutcExec STATIC Devices.cpp Evaluator.cpp EvaluatorPool.cpp)
target_link_libraries(LutcExec PUBLIC LutcCpu LutcGpu)
