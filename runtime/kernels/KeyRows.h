// The matrix product inside every kind of key switch: digits of words, times the rows of a key.
#pragma once

#include "runtime/kernels/BlockRing.h"

namespace lutc::gpu {

/// A block takes so many items through the key at once, so many input words at a time. A thread has
/// a few neighbouring columns of each.
constexpr unsigned tileItems = 8, tileWords = 32, tileColumns = 4;

/// How a launch is cut into blocks: by items, by columns, and into shares of the input words.
struct RowTiles {
  constexpr RowTiles(const RowsShape &shape, uint32_t itemCount, unsigned threads)
      : items((itemCount + tileItems - 1) / tileItems),
        columns((shape.columns + threads * tileColumns - 1) / (threads * tileColumns)),
        sharedBytes(tileWords * shape.digits.levels * tileItems * sizeof(int32_t)) {}

  unsigned items, columns;
  size_t sharedBytes;
};

/// Writes a word's digits `tileItems` apart, and returns what they leave.
inline Word cutWord(int32_t *out, Word rest, Digits digits) {
  for (int level = 1; level <= digits.levels; ++level, out += tileItems) {
    int shift = 64 - level * digits.baseLog;
    *out = int32_t((int64_t(rest) >> shift) + int64_t(rest << 1 >> shift & 1));
    rest -= Word(int64_t(*out)) << shift;
  }
  return rest;
}

/// `Cell` is a word of the key, and `Sum` the integer that they are added up in.
template <class Cell, class Sum, bool HasMultiples>
class KeyRows {
public:
  explicit KeyRows(const Arguments &arguments) : arguments(arguments), shape(arguments.key.rows) {
    RowTiles tiles(shape, arguments.itemCount(), blockSize());
    firstItem = blockIndex() % tiles.items * tileItems;
    columnTile = blockIndex() / tiles.items % tiles.columns;
    share = blockIndex() / tiles.items / tiles.columns;
    column = (columnTile * blockSize() + threadIndex()) * tileColumns;
  }

  void run() {
    unsigned end = uint64_t{shape.inputWords} * (share + 1) / arguments.shares;
    for (unsigned first = uint64_t{shape.inputWords} * share / arguments.shares; first < end;
         first += tileWords) {
      unsigned words = end - first < tileWords ? end - first : tileWords;
      cutWords(first, words);
      for (unsigned word = 0; word < words && column < shape.columns; ++word)
        for (int level = 0; level < shape.digits.levels; ++level)
          addRow(shape.key + (first + word) * shape.wordStride + level * shape.levelStride,
                 digits()[word * shape.digits.levels + level]);
      syncBlock();
    }
    finish();
  }

private:
  struct alignas(16) OfItems {
    int32_t at[tileItems];
  };
  struct alignas(sizeof(Cell) * tileColumns < 16 ? 8 : 16) Cells {
    Cell at[tileColumns];
  };

  static OfItems *digits() { return reinterpret_cast<OfItems *>(sharedMemory()); }

  /// A thread always has words of the same item, since blocks are whole warps.
  void cutWords(unsigned first, unsigned words) {
    shareOut(words * tileItems, [&](unsigned index) {
      unsigned item = index % tileItems, word = index / tileItems;
      Word value = 0;
      if (firstItem + item < arguments.itemCount()) {
        auto [task, row] = arguments.item<MapTask>(firstItem + item);
        value = arguments.memory.at(task.in, row)[first + word];
      }
      int32_t *out = &digits()[word * shape.digits.levels].at[item];
      centring -= int64_t(cutWord(out, value, shape.digits)) >> 1;
    });
  }

  void addRow(const std::byte *row, OfItems weights) {
#pragma unroll
    for (unsigned item = 0; item < tileItems; ++item) {
      int32_t weight = weights.at[item], size = weight < 0 ? -weight : weight;
      size_t offset = HasMultiples && size > 0 ? (size - 1) * shape.rowStride : 0;
      if (HasMultiples)
        weight = (weight > 0) - (weight < 0);
      Cells cells = reinterpret_cast<const Cells *>(row + offset)[column / tileColumns];
#pragma unroll
      for (unsigned j = 0; j < tileColumns; ++j)
        sums[item][j] += Sum(int64_t(weight)) * cells.at[j];
    }
  }

  /// Sums of integers come out the same in whatever order the blocks add them.
  void finish() {
#pragma unroll
    for (unsigned item = 0; item < tileItems; ++item) {
      if (firstItem + item >= arguments.itemCount())
        continue;
      auto [task, row] = arguments.item<MapTask>(firstItem + item);
      Word *out = arguments.memory.at(task.out, row);
#pragma unroll
      for (unsigned j = 0; j < tileColumns; ++j)
        if (column + j < shape.columns)
          addAtomically(out + column + j, Word(sums[item][j]) << (64 - 8 * sizeof(Cell)));
      if (shape.isCentred && columnTile == 0 && threadIndex() % tileItems == item && centring != 0)
        addAtomically(out + shape.columns, centring);
    }
  }

  const Arguments &arguments;
  const RowsShape &shape;
  unsigned firstItem, columnTile, share, column;
  Sum sums[tileItems][tileColumns]{};
  Word centring = 0;
};

template <class Cell, class Sum, bool HasMultiples>
inline void addKeyRows(const Arguments &arguments) {
  KeyRows<Cell, Sum, HasMultiples>(arguments).run();
}

} // namespace lutc::gpu
