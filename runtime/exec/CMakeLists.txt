add_library(LutcExec STATIC Evaluator.cpp Executor.cpp)
target_link_libraries(LutcExec PUBLIC LutcBootstrap LutcParallel LutcModel)
