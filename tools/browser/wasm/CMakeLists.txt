# The client half of the C API, as WebAssembly. The files here stand in for those of the runtime that
# need Linux or a compiled library. tools/browser/build configures this with Emscripten.
cmake_minimum_required(VERSION 3.25)
project(lutc-wasm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)

# The arithmetic is optimised for speed, and the rest for size.
set(arithmetic
  core/Gaussian core/Glwe core/KeySwitch core/KeySwitchKernel core/Lwe core/PublicKey
  core/Shares core/WideKey ring/FftKernel ring/Loops ring/SecretProduct)
set(rest
  app/Codec app/FailureBudget app/Holders app/Layout app/Session
  bootstrap/Extraction bootstrap/Forms
  capi/Calls capi/ClearRows capi/Client capi/Files capi/Holders capi/Interfaces capi/Keys
  core/BitPacking core/Keys core/KeySource core/Random core/RotationKeys
  io/data/ByteSource io/data/CsvReader io/data/Format io/data/Item io/data/Number
  io/data/RowBuilder io/data/Rows io/data/Text
  io/files/CiphertextFiles io/files/Container io/files/InterfaceFile io/files/KeyFiles
  io/files/ShareFiles
  model/Chance model/Ckks model/CkksJson model/Columns model/Digits model/Failure model/Generations
  model/Json model/JsonObject model/KeySize model/Noise model/Primes model/PublicKey
  model/Security model/Sharing model/Shrinking
  ring/FftPlan)
list(TRANSFORM arithmetic REPLACE .+ ${root}runtime/\\0.cpp)
list(TRANSFORM rest REPLACE .+ ${root}runtime/\\0.cpp)

set(exports
  last_error interface_load interface_json keygen_accepting eval_key_create eval_key_save
  secret_key_load secret_key_save public_key_create public_key_load public_key_save
  encrypt encrypt_public check_entry decrypt describe
  keygen_shared key_share_load key_share_save decrypt_part combine)
list(TRANSFORM exports PREPEND _lutc_)
list(JOIN exports , exports)

# MEMORY64=2 compiles with 64-bit sizes, on which the checks of untrusted files rely, and then lowers
# the module to the 32-bit memory that every browser has.
set(target -sMEMORY64=2 -msimd128 -fwasm-exceptions)
add_compile_options(${target} -Wall -ffile-prefix-map=${root}=)
add_compile_definitions(_GNU_SOURCE LUTC_VERSION="" HWY_COMPILE_ONLY_STATIC)
include_directories(${root} include)
include_directories(SYSTEM ${LUTC_HEADERS})

add_library(arithmetic OBJECT ${arithmetic} Aes.cpp Sha256.cpp SlicedAes.cpp)
target_compile_options(arithmetic PRIVATE -O2 -fno-math-errno)
add_executable(client ${rest}
  BigInt.cpp Buffer.cpp InstructionSet.cpp OutputFile.cpp Parallel.cpp Progress.cpp Unicode.cpp)
target_compile_options(client PRIVATE -Oz)
target_link_libraries(client PRIVATE arithmetic)
foreach(part arithmetic client)
  target_precompile_headers(${part} PRIVATE
    <algorithm> <cmath> <filesystem> <fstream> <functional> <iostream> <map> <memory> <optional>
    <span> <sstream> <vector>)
endforeach()

# A deep type needs a deep stack. It lies first in memory, so that an overflow is a trap.
target_link_options(client PRIVATE ${target} -O1 --no-entry -Wno-version-check
  -sEXPORTED_FUNCTIONS=_malloc,${exports}
  -sEXPORTED_RUNTIME_METHODS=FS,getValue,setValue,stringToNewUTF8,UTF8ToString
  -sEXPORT_ES6 -sENVIRONMENT=web -sINCOMING_MODULE_JS_API=instantiateWasm -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=4MB -Wl,--stack-first
  -sAUTO_JS_LIBRARIES=0 -sAUTO_NATIVE_LIBRARIES=0)
