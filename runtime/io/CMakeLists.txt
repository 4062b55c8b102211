# Plain data, for which no cryptography is needed.
add_library(LutcData STATIC
  ByteSource.cpp CsvReader.cpp Data.cpp Format.cpp JsonReader.cpp Npy.cpp Number.cpp OutputFile.cpp
  RowBuilder.cpp RowParser.cpp Rows.cpp TemporaryName.cpp Text.cpp TextStream.cpp)
target_link_libraries(LutcData PUBLIC LutcBase)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_library(LutcFiles STATIC
  CiphertextFiles.cpp Container.cpp InterfaceFile.cpp KeyFiles.cpp ResultFile.cpp)
target_link_libraries(LutcFiles PUBLIC LutcBootstrap LutcData LutcModel PRIVATE OpenSSL::Crypto)
