#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace lutc {

/// How a secret key file starts: the magic number, then its kind.
inline constexpr std::string_view fileMagic = "\x89LUT\r\n\x1A\n";
inline constexpr std::string_view secretKeyKind = "SKEY";

/// A file that appears under its name only when it is whole. A device, a pipe, or `-` for standard
/// output, is written directly. Every fault is thrown as an `Error`.
class OutputFile {
public:
  struct Options {
    /// Only its owner may read it, and it replaces no file.
    bool isSecret = false;
    /// Allows replacing any file, even a secret key.
    bool force = false;
  };

  explicit OutputFile(const std::string &path) : OutputFile(path, Options()) {}
  OutputFile(const std::string &path, Options options);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  /// Discards the file unless it was committed.
  ~OutputFile();

  /// Unbuffered, so that no copy of a secret stays in memory.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

private:
  [[noreturn]] void fail() const;
  [[noreturn]] void refuseToReplace() const;

  std::string path, target, temporary;
  Options options;
  int descriptor = -1;
};

} // namespace lutc
