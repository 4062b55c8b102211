#pragma once

#include "dialect/Lut/Lut.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc {

/// Some bits of an entry, less an offset and modulo 2^width. The width is at most 8.
struct EntryDigit {
  int shift = 0, width = 0, offset = 0;
};

/// A clear table's entries in two's complement, in a form whose bits are quick to read.
class TableBits {
public:
  explicit TableBits(lut::TableOp table)
      : bytes(llvm::arrayRefFromStringRef(table.getEntries().getBytes())),
        bytesEach(int(table.getEntries().getBytesEach())) {}

  int digit(size_t index, EntryDigit part) const {
    const uint8_t *entry = &bytes[index * bytesEach];
    auto byte = [&](int at) {
      return at < bytesEach ? entry[at] : entry[bytesEach - 1] < 128 ? 0 : 255;
    };
    int window = byte(part.shift / 8) | byte(part.shift / 8 + 1) << 8;
    return ((window >> part.shift % 8) - part.offset) & ((1 << part.width) - 1);
  }

  /// Equal tables share their bytes.
  const void *identity() const { return bytes.data(); }

private:
  llvm::ArrayRef<uint8_t> bytes;
  int bytesEach;
};

} // namespace lutc
