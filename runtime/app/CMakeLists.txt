add_library(LutcApp STATIC
  CkksCommands.cpp Client.cpp Codec.cpp CommandLine.cpp FailureBudget.cpp HolderCommands.cpp Holders.cpp
  InputFiles.cpp Inspect.cpp Layout.cpp Main.cpp Progress.cpp Run.cpp Server.cpp Session.cpp Stats.cpp)
target_link_libraries(LutcApp PUBLIC LutcExec LutcFiles)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(CommandLine.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)
