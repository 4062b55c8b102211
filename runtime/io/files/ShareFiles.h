// A holder's share of a key, and its part of a decryption. Every fault is thrown as an `Error` that
// names the file.
#pragma once

#include "runtime/core/Shares.h"
#include "runtime/io/files/KeyFiles.h"

namespace lutc {

/// The caller commits the file.
void writeKeyShare(OutputFile &file, const KeySetId &id, const KeyShare &share);
KeyFile<KeyShare> readKeyShare(const std::string &path);

/// Who made a part, and of what.
struct PartLabel {
  KeyParameters parameters;
  Quorum quorum;
  int holder = 0;
  /// Of the ciphertext file.
  ChecksumChain::Checksum checksum{};
};

/// A row has, for each shared digit of the results, a word for each of the holder's terms.
class PartWriter {
public:
  PartWriter(OutputFile &file, const KeySetId &id, const PartLabel &label);

  void writeRow(std::span<const Torus> words);
  /// The caller then commits the file.
  void finish() { writer.finish(); }

private:
  ContainerWriter writer;
};

class PartReader {
public:
  explicit PartReader(const std::string &path);

  const KeySetId &keySetId() const { return reader.keySetId(); }
  void readRow(std::span<Torus> words);
  /// Reads and verifies all that is left, and counts its rows.
  size_t skipRows();

  const std::string path;
  PartLabel label;

private:
  ContainerReader reader;
};

} // namespace lutc
