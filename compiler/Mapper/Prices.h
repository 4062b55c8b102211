// What searches have priced, as a problem for the cover.
#pragma once

#include "compiler/Mapper/Cover.h"
#include "compiler/Mapper/PartSearch.h"

namespace lutc {

/// Its forms are the zones that were probed, in their order.
CoverProblem coverOfZones(const Program &program, const PartSearch &search);

/// Its forms are existing rings, each with a search of all the classes that may lie in it.
/// Digits cross where `keys` allow; with null, anywhere.
CoverProblem coverOfRings(const Program &program, llvm::ArrayRef<PartSearch *> hosts,
                          const KeyParameters *keys);

} // namespace lutc
