// The ciphertext files that together give an entry point its encrypted parameters.
#pragma once

#include "runtime/io/CiphertextFiles.h"

#include <deque>

namespace lutc {

/// Each parameter comes from one file, and a file of one row serves every row. One file may hold a
/// composable result, whose items then stand for the remaining parameters, in order.
class InputFiles {
public:
  /// Throws an `Error` that says why, unless the files are valid inputs of the entry.
  InputFiles(const Interface &interface, const EntryInterface &entry,
             const std::vector<std::string> &paths);

  size_t rowCount() const { return longest().reader.rowCount(); }
  /// A file that has that many rows.
  const std::string &longestPath() const { return longest().path; }
  const KeySetId &keySetId() const { return files.front().reader.keySetId(); }
  /// Those that results must not be written over: all but the state of a composable program.
  std::vector<std::string> irreplaceablePaths() const;

  /// A value for each parameter; a public parameter's is empty.
  std::vector<EncryptedValue> readRow();

private:
  struct File {
    explicit File(const std::string &path) : path(path), reader(path) {}

    std::string path;
    CiphertextReader reader;
    CiphertextRow row;
  };

  /// Where a parameter's ciphertexts are: a whole column, or these words of a result.
  struct Source {
    const File *file = nullptr;
    size_t column = 0;
    size_t firstWord = 0, words = std::dynamic_extent;
  };

  const File &longest() const;
  [[noreturn]] void failMismatch(const File &file, const std::vector<size_t> &wanted) const;
  std::vector<size_t> remaining() const;
  void assign(size_t parameter, Source source);
  void assignColumns(const File &file);
  void assignResult(const File &file);

  const Interface &interface;
  const EntryInterface &entry;
  std::deque<File> files;
  std::vector<Source> sources;
};

} // namespace lutc
