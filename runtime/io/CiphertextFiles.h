// Files of encrypted rows, written a block at a time and read a row at a time. Every fault is
// thrown as an `Error` that names the file.
#pragma once

#include "runtime/core/Lwe.h"
#include "runtime/io/Container.h"
#include "runtime/model/Digits.h"

namespace lutc {

/// The most rows that one block may hold.
constexpr size_t maxBlockRows = 1 << 16;

/// For each column, whole ciphertexts end to end: leaf by leaf, lowest digit first.
using CiphertextRow = std::vector<std::vector<Torus>>;

/// Fresh rows without their masks.
struct SeededRows {
  size_t count = 0;
  /// For each column, the digits of all the rows, row by row.
  std::vector<SeededLwes> columns;
};

CiphertextRow expandRow(const CiphertextLayout &layout, const SeededRows &rows, size_t row);

class CiphertextWriter {
public:
  CiphertextWriter(OutputFile &file, const KeySetId &id, const CiphertextLayout &layout);

  void writeSeeded(const SeededRows &rows);
  /// Each row is the words of all its columns.
  void writeWhole(std::span<const std::vector<Torus>> rows);
  /// Marks the end. The caller then commits the file.
  void finish() { writer.finish(); }

private:
  ContainerWriter writer;
};

class CiphertextReader {
public:
  /// Verifies the whole file, so that damage near its end shows before any work is done.
  explicit CiphertextReader(const std::string &path);

  const KeySetId &keySetId() const { return reader.keySetId(); }
  const CiphertextLayout &layout() const { return fileLayout; }
  size_t rowCount() const { return totalRows; }
  CiphertextRow readRow();

private:
  /// Reads the open section's row count, and checks its length against that.
  size_t readBlockRows(ContainerReader &from) const;
  void readBlock();

  ContainerReader reader;
  CiphertextLayout fileLayout;
  std::vector<size_t> digitCounts;
  size_t wordsPerRow = 0, totalRows = 0, blockRows = 0, nextRow = 0;
  bool isBlockSeeded = false;
  SeededRows seeded;
  std::vector<Torus> whole;
};

} // namespace lutc
