// Makes a key that no one holds, and decrypts with it. Every fault is thrown as an `Error`.
#pragma once

#include "runtime/io/files/CiphertextFiles.h"
#include "runtime/io/files/ShareFiles.h"

namespace lutc {

struct SharedKeys {
  KeySetId id{};
  std::vector<KeyShare> shares;
  SeededKeys evaluation;
  PublicKey encryption;
};

/// Throws a `UsageError` unless the interface has a shared key, and the numbers are a quorum.
void requireQuorum(const Interface &interface, Quorum quorum);

/// The whole secrets are wiped before it returns.
SharedKeys generateSharedKeys(const Interface &interface, Quorum quorum);

/// Writes a holder's part for the final results in a file. It replaces no key or ciphertexts.
void writePart(const std::string &output, const KeyFile<KeyShare> &share,
               const std::string &shareName, const std::string &path);

/// Puts a file's results together from its parts.
class Combination {
public:
  /// Checks every part against the file and against the others.
  Combination(const std::string &path, std::span<const std::string> partPaths);

  size_t rowCount() const { return rows; }
  /// For each column. Nothing for one that is lasting.
  std::vector<std::optional<Leaves>> valuesOf(size_t row) const;
  /// As JSON, with null for a member that is lasting.
  std::string formatRow(size_t row) const;

private:
  CiphertextLayout layout;
  KeyParameters parameters;
  size_t rows = 0;
  /// Of the shared digits, row by row.
  SecretVector<Torus> phases;
};

} // namespace lutc
