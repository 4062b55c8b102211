# Plain data, for which no cryptography is needed.
add_library(LutcData STATIC
  CsvReader.cpp Data.cpp Format.cpp JsonReader.cpp Npy.cpp Number.cpp OutputFile.cpp RowBuilder.cpp
  Rows.cpp Text.cpp)
target_link_libraries(LutcData PUBLIC LutcBase)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_library(LutcFiles STATIC CiphertextFiles.cpp Container.cpp KeyFiles.cpp)
target_link_libraries(LutcFiles PUBLIC LutcBootstrap LutcData LutcModel PRIVATE OpenSSL::Crypto)
