add_library(LutcData STATIC
  CsvReader.cpp Data.cpp Format.cpp JsonReader.cpp Npy.cpp Number.cpp RowBuilder.cpp Rows.cpp
  Text.cpp)
target_link_libraries(LutcData PUBLIC LutcBase)
