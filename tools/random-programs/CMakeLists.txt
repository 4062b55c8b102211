add_library(LutcRandomPrograms STATIC
  Draft.cpp Expression.cpp Generator.cpp OperatorPrograms.cpp Operands.cpp)
target_link_libraries(LutcRandomPrograms PUBLIC LutcBase)
