add_library(LutcApp STATIC
  Codec.cpp Commands.cpp InputFiles.cpp Layout.cpp Main.cpp Run.cpp Session.cpp)
target_link_libraries(LutcApp PUBLIC LutcExec LutcFiles)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(Main.cpp PROPERTIES COMPILE_OPTIONS -O0)
