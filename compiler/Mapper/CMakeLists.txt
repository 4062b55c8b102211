lutc_add_mlir_library(LutcMapper
  SOURCES Classes.cpp Cover.cpp Lowering.cpp Mapper.cpp Mapping.cpp Menu.cpp PartSearch.cpp
          Placement.cpp Placing.cpp PlacingBits.cpp PlacingWide.cpp PolicySearch.cpp Prices.cpp
          Realization.cpp Room.cpp Sample.cpp WideScales.cpp
  LINK LutcKeys LutcRules)
