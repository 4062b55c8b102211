// Reads at an encrypted index, in clear tables and among encrypted entries.
#pragma once

#include "compiler/Lowering/Integer.h"

namespace lutc {

/// `range` holds every entry that the index can reach.
Integer lookUp(CircuitBuilder &builder, const TableBits &table, const Integer &index,
               const Range &range);

Integer pick(CircuitBuilder &builder, const Integer &index, llvm::ArrayRef<Integer> entries);

} // namespace lutc
