lutc_add_mlir_library(LutcCodegen
  SOURCES BatchTables.cpp Executable.cpp Installation.cpp Jit.cpp LlvmBuilder.cpp MachineCode.cpp
          PublicToArith.cpp Schedule.cpp TfheToLlvm.cpp
  LINK LutcExec LutcLut LutcTfhe)

add_library(LutcFftwPlugin MODULE FftwPlugin.cpp)
target_link_libraries(LutcFftwPlugin PRIVATE LutcRingFftw)

# What a built program is linked against, each library before those that it uses.
set(archives LutcApp LutcExec LutcFiles LutcData LutcBootstrap LutcCore LutcRing LutcParallel
             LutcModel)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE_NAME:\\0>" OUTPUT_VARIABLE files)
list(JOIN files " " files)
set_property(SOURCE Executable.cpp Installation.cpp PROPERTY COMPILE_DEFINITIONS
  LUTC_RUNTIME_ARCHIVES="${files}"
  LUTC_FFTW_ARCHIVE="$<TARGET_FILE_NAME:LutcRingFftw>"
  LUTC_FFTW_PLUGIN="$<TARGET_FILE_NAME:LutcFftwPlugin>")

# Whatever links the code generator also needs these files when it runs.
add_library(LutcRuntimeFiles INTERFACE)
add_dependencies(LutcRuntimeFiles ${archives} LutcRingFftw LutcFftwPlugin)
target_link_libraries(LutcCodegen INTERFACE LutcRuntimeFiles)
