cmake_minimum_required(VERSION 3.20)
project(library-example LANGUAGES C)

find_package(lutc 0.1 REQUIRED)
lutc_add_library(risk ../risk.lut)

add_executable(assess assess.c)
target_link_libraries(assess PRIVATE risk)
