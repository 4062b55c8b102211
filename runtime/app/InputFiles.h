// The ciphertext files that together give an entry point its encrypted parameters.
#pragma once

#include "runtime/io/files/CiphertextFiles.h"

#include <deque>

namespace lutc {

/// A word `NAME=@FILE` or `NAME=@FILE:PART`, which says where an encrypted parameter comes from.
struct Binding {
  size_t parameter = 0;
  std::string path;
  /// Steps into the file's value: indexes, and in a file of inputs first the column's name.
  std::vector<std::string> steps;
};

/// Removes from the words those that bind an encrypted parameter.
std::vector<Binding> takeBindings(const Signature &signature, std::vector<std::string> &words);

/// Each parameter comes from one file, and a file of one row serves every row. Bindings go first,
/// and then the columns of input files by name. One more file may hold a result, whose lasting
/// items then stand for the remaining parameters, in order.
class InputFiles {
public:
  /// Throws an `Error` that says why, unless the files are valid inputs of the entry.
  InputFiles(const Interface &interface, const EntryInterface &entry,
             const std::vector<std::string> &paths, const std::vector<Binding> &bindings = {});

  size_t rowCount() const { return files.empty() ? 1 : longest().reader.rowCount(); }
  /// A file that has that many rows, if they are not just one.
  const std::string &longestPath() const { return longest().path; }
  /// Throws an `Error` unless the files belong to the key of that name.
  void requireKeySet(const std::string &keyName, const KeySetId &id) const;
  std::vector<std::string> paths() const;
  /// Those that results must not be written over: all but lasting state.
  std::vector<std::string> irreplaceablePaths() const;
  /// Throws a `UsageError` if the output is one of the files, and holds state that is not read.
  void requireWhollyRead(const std::string &output) const;
  /// Adds what tells these inputs from any others.
  void addTo(ChecksumChain &chain) const;

  /// A value for each parameter; a public parameter's is empty.
  std::vector<EncryptedValue> readRow();

private:
  struct File {
    explicit File(const std::string &path) : path(path), reader(path) {}

    std::string path;
    CiphertextReader reader;
    CiphertextRow row;
  };

  /// Where a parameter's ciphertexts are: a whole column, or these digits of one.
  struct Source {
    const File *file = nullptr;
    size_t column = 0;
    size_t firstDigit = 0, digits = std::dynamic_extent;
  };

  const File &open(const std::string &path);
  const File &longest() const;
  [[noreturn]] void failMismatch(const File &file, const std::vector<size_t> &wanted) const;
  std::vector<size_t> remaining() const;
  void assign(size_t parameter, Source source);
  void assignColumns(const File &file);
  void requireLasting(size_t parameter, const File &file, const Column &column) const;
  void assignResult(const File &file);
  /// Removes the step that names the column, if it takes one.
  size_t columnFor(const Parameter &parameter, const File &file,
                   std::span<const std::string> &steps) const;
  void assignBinding(const Binding &binding);

  const Interface &interface;
  const EntryInterface &entry;
  std::deque<File> files;
  std::vector<Source> sources;
};

} // namespace lutc
