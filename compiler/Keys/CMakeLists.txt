lutc_add_mlir_library(LutcKeys
  SOURCES Assembly.cpp Costs.cpp ExistingInterface.cpp ExistingKeys.cpp ExtraKeys.cpp GpuCosts.cpp
          Handover.cpp Options.cpp
          ParameterSearch.cpp Quantities.cpp ResultShrinking.cpp RingOffers.cpp SplitKeys.cpp
  LINK LutcCircuit LutcData)
