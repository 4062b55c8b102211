// Reads at an encrypted index, in clear tables and among encrypted entries.
#pragma once

#include "compiler/Lowering/Integer.h"
#include "dialect/Lut/Lut.h"

namespace lutc {

/// A clear table's entries in two's complement, in a form whose bits are quick to read.
class TableBits {
public:
  explicit TableBits(lut::TableOp table);

  /// At most 8 bits of one entry.
  int field(size_t index, unsigned shift, unsigned width) const;

private:
  llvm::ArrayRef<uint8_t> bytes;
  unsigned bytesEach;
};

/// `range` holds every entry that the index can reach.
Integer lookUp(CircuitBuilder &builder, const TableBits &table, const Integer &index,
               const Range &range);

Integer pick(CircuitBuilder &builder, const Integer &index, llvm::ArrayRef<Integer> entries);

} // namespace lutc
