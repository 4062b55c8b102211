add_executable(procedure-bench ProcedureBench.cpp)
target_link_libraries(procedure-bench PRIVATE LutcBootstrap)
