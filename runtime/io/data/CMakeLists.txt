# Users' rows and tables.
find_path(LUTC_BOOST_HEADERS boost/spirit/home/x3.hpp REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
add_library(LutcData STATIC
  ByteSource.cpp CsvReader.cpp Data.cpp Format.cpp Item.cpp Npy.cpp Number.cpp RowBuilder.cpp
  Rows.cpp Text.cpp Unicode.cpp)
target_link_libraries(LutcData PUBLIC LutcBase PRIVATE LutcCore ICU::uc)
target_include_directories(LutcData SYSTEM PRIVATE ${LUTC_BOOST_HEADERS})
