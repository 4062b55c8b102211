// Files of encrypted rows, written a block at a time and read a row at a time. Every fault is
// thrown as an `Error` that names the file.
#pragma once

#include "runtime/bootstrap/Forms.h"
#include "runtime/io/Container.h"

namespace lutc {

/// The most rows that one block may hold.
constexpr size_t maxBlockRows = 1 << 16;

/// A value for each column.
using CiphertextRow = std::vector<EncryptedValue>;

/// Fresh rows without their masks.
struct SeededRows {
  size_t count = 0;
  /// For each column, the ciphertexts of all the rows, row by row.
  std::vector<SeededCiphertexts> columns;
};

/// The row's values keep `rows` alive.
CiphertextRow rowOf(const CiphertextLayout &layout, const std::shared_ptr<const SeededRows> &rows,
                    size_t row);

/// The words that one fresh value takes.
size_t seededWords(const Column &column, const std::vector<SecretParameters> &secrets);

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
  /// Of one row in each kind of block.
  size_t wholeRowWords = 0, seededRowWords = 0;
  size_t totalRows = 0, blockRows = 0, nextRow = 0;
  /// The block being read: one of these is null.
  std::shared_ptr<SeededRows> seeded;
  std::shared_ptr<std::vector<Torus>> whole;
};

} // namespace lutc
