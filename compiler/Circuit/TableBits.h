#pragma once

#include "dialect/Lut/Lut.h"
#include "runtime/model/Interface.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace lutc {

/// Some bits of an entry, less an offset and modulo 2^width. The width is at most 8.
struct EntryDigit {
  int shift = 0, width = 0, offset = 0;
};

/// How the entries in a range are cut into digits, which add up to an entry less `offset`.
struct EntryLayout {
  EntryLayout(const Range &range, int width) {
    DigitLayout digits = digitLayout(range, width);
    offset = digits.offset;
    for (unsigned i = 0; i < digits.count; ++i)
      parts.push_back({int(i) * width, width});
    int lastShift = parts.back().shift;
    parts.back().offset = int(BigInt((offset >> lastShift) & ((1 << width) - 1)).get_si());
    lastMost = int(BigInt((range.hi - offset) >> lastShift).get_si());
  }

  BigInt offset;
  llvm::SmallVector<EntryDigit> parts;
  /// The largest value of the last part.
  int lastMost;
};

/// Some bits of an index, as a number.
struct Factor {
  int bits = 0;
  bool isSigned = false;

  int at(size_t index) const {
    int value = int(index) & ((1 << bits) - 1);
    return isSigned && value >> (bits - 1) ? value - (1 << bits) : value;
  }
};

/// A clear table's entries in two's complement, in a form whose bits are quick to read.
class TableBits {
public:
  explicit TableBits(lut::TableOp table)
      : bytes(llvm::arrayRefFromStringRef(table.getEntries().getBytes())),
        bytesEach(int(table.getEntries().getBytesEach())) {}
  /// The entries must outlive the circuit.
  explicit TableBits(llvm::ArrayRef<int32_t> entries)
      : bytes(reinterpret_cast<const uint8_t *>(entries.data()), entries.size() * sizeof(int32_t)),
        bytesEach(sizeof(int32_t)) {
    static_assert(std::endian::native == std::endian::little);
  }
  /// The product of the index's low bits with those above them.
  TableBits(Factor low, Factor high) : low(low), high(high) {}

  /// Entries that are known only at run time, so that `digit` cannot give them.
  explicit TableBits(mlir::OperandRange publicValues) : firstPublic(publicValues.getBase()) {}

  bool isPublic() const { return firstPublic; }
  mlir::Value publicValue(size_t index) const { return firstPublic[index].get(); }

  int digit(size_t index, EntryDigit part) const {
    return (bitsFrom(index, part.shift) - part.offset) & ((1 << part.width) - 1);
  }

  /// Equal tables share their bytes, or their factors.
  using Identity = std::tuple<const void *, int, int>;
  Identity identity() const {
    return {isPublic() ? static_cast<const void *>(firstPublic) : bytes.data(),
            2 * low.bits + low.isSigned, 2 * high.bits + high.isSigned};
  }

private:
  /// At least the low 8 are right.
  int bitsFrom(size_t index, int shift) const {
    if (bytes.empty())
      return low.at(index) * high.at(index >> low.bits) >> shift;
    const uint8_t *entry = &bytes[index * bytesEach];
    auto byte = [&](int at) {
      return at < bytesEach ? entry[at] : entry[bytesEach - 1] < 128 ? 0 : 255;
    };
    return (byte(shift / 8) | byte(shift / 8 + 1) << 8) >> shift % 8;
  }

  llvm::ArrayRef<uint8_t> bytes;
  int bytesEach = 0;
  Factor low, high;
  const mlir::OpOperand *firstPublic = nullptr;
};

} // namespace lutc
