lutc_add_mlir_library(LutcPlanner
  SOURCES Candidates.cpp Costs.cpp EmitDigits.cpp ExistingInterface.cpp ExistingKeys.cpp
          ExtraKeys.cpp ParameterSearch.cpp Placement.cpp Planner.cpp PolicySearch.cpp
          Quantities.cpp ResultShrinking.cpp RingOffers.cpp SplitKeys.cpp Sweep.cpp SweepBits.cpp
          SweepWide.cpp Techniques.cpp WideScales.cpp
  LINK LutcLowering LutcData)
