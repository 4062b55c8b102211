# Writing any file safely.
add_library(LutcOutput STATIC FileLock.cpp OutputFile.cpp TemporaryName.cpp)
target_link_libraries(LutcOutput PUBLIC LutcBase)

# lutc's own files: interfaces, keys and ciphertexts.
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_library(LutcFiles STATIC
  CiphertextFiles.cpp CkksFiles.cpp Container.cpp InterfaceFile.cpp KeyFiles.cpp ResultFile.cpp
  ShareFiles.cpp SwitchKeyFile.cpp)
target_link_libraries(LutcFiles
  PUBLIC LutcBootstrap LutcData LutcModel LutcOutput PRIVATE OpenSSL::Crypto)
