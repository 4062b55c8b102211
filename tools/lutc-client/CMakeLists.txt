add_executable(lutc-client Main.cpp)
target_link_libraries(lutc-client PRIVATE LutcApp)
