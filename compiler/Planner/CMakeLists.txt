lutc_add_mlir_library(LutcPlanner
  SOURCES Candidates.cpp Costs.cpp EmitDigits.cpp ExistingInterface.cpp ExistingKeys.cpp
          ExtraKeys.cpp ParameterSearch.cpp Placement.cpp Planner.cpp PolicySearch.cpp
          Quantities.cpp ResultShrinking.cpp RingOffers.cpp SplitKeys.cpp Sweep.cpp SweepBits.cpp
          SweepWide.cpp Techniques.cpp WideScales.cpp
  LINK LutcLowering LutcData)
# libstdc++ 12's own stable_sort uses a function that it deprecates.
target_compile_options(LutcPlanner PRIVATE -Wno-deprecated-declarations)
