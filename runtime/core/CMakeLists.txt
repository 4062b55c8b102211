find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(LutcCore STATIC
  BitPacking.cpp Gaussian.cpp Glwe.cpp KeySwitch.cpp KeySwitchKernel.cpp Keys.cpp KeySource.cpp Lwe.cpp
  ModulusSwitch.cpp PublicKey.cpp Random.cpp RotationKeys.cpp Shares.cpp WideKey.cpp)
target_link_libraries(LutcCore PUBLIC LutcRing LutcParallel PRIVATE LutcSimd OpenSSL::Crypto)
# Otherwise the square root of a secret value is guarded by a branch.
set_source_files_properties(Gaussian.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -fno-math-errno)
