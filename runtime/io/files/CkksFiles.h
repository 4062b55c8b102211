// The JSON files that lutc exchanges with a CKKS library; docs/ckks.md gives their format. Every
// fault is thrown as an `Error` that names the file.
#pragma once

#include "runtime/bootstrap/CkksSwitch.h"
#include "runtime/io/data/Text.h"

#include <istream>

namespace lutc {

inline constexpr size_t maxCkksKeyName = 200;

/// Whether it is printable ASCII, and neither empty nor too long.
bool isCkksKeyName(std::string_view name);

CkksDescription readCkksDescription(const std::string &path);

struct CkksSecret {
  std::string name;
  SecretKey key;
};

/// Refuses a secret of another degree, and one that is not secure.
CkksSecret readCkksSecret(const std::string &path, int degree);
/// Going by its start.
bool resemblesCkksSecret(const std::string &path);

/// What each ciphertext of a file says about itself.
struct RlweLabel {
  int degree = 0;
  uint64_t modulus = 0;
  double scale = 0;
  std::string key;
};

/// One line.
std::string formatRlwe(const RlweLabel &label, const RlweCiphertext &ciphertext);

/// Reads one ciphertext at a time, and refuses any whose label is not the one expected.
class RlweReader : private std::streambuf {
public:
  RlweReader(const std::string &path, RlweLabel expected);

  /// Nothing after the last. A file must have at least one.
  std::optional<RlweCiphertext> next();

private:
  int_type underflow() override;

  std::string name;
  RlweLabel expected;
  ByteSource source;
  TextStream text{source};
  std::string piece;
  size_t count = 0;
};

} // namespace lutc
