#pragma once

#include "runtime/base/Error.h"
#include "runtime/io/files/FileLock.h"
#include "runtime/io/files/TemporaryName.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutc {

enum class FileKind { SecretKey, EvalKey, Ciphertexts, PublicKey, KeyShare, Part, SwitchKey };

/// How lutc's files start: the magic number, then a tag. Both lists are in the order of `FileKind`.
inline constexpr std::string_view fileMagic = "\x89LUT\r\n\x1A\n";
inline constexpr auto kindTags =
    std::to_array<std::string_view>({"SKEY", "EKEY", "CTXT", "PKEY", "SHAR", "PART", "SWCH"});
inline constexpr auto kindNames = std::to_array<std::string_view>(
    {"a secret key", "an evaluation key", "a ciphertext file", "a public key",
     "a holder's share of a key", "a holder's part of a decryption", "a switching key"});
inline constexpr std::string_view partialSuffix = ".partial";

/// What a symbolic link leads to in the end, even if no file is there yet. Any other path as it is.
std::string followLinks(const std::string &path);

/// Refuses to write one file over another that the same command needs.
void requireDistinct(const std::string &written, const std::vector<std::string> &others);

/// A file that only `force` replaces. Whoever offers that adds how to ask for it.
struct FileInTheWay : Error {
  using Error::Error;
};

/// A file that appears under its name only when it is whole, and is discarded unless it is
/// committed or kept. It replaces no key, keeps the permissions of what it does replace, and once
/// committed survives a power cut. A device, a pipe, or `-` for standard output, is written
/// directly. Every fault is thrown as an `Error`.
class OutputFile {
public:
  struct Options {
    /// Only its owner may read it.
    bool isSecret = false;
    bool isExecutable = false;
    /// It replaces no file at all.
    bool mustBeNew = false;
    /// Allows replacing any file, even a key.
    bool force = false;
    /// It may be computed from the file that it replaces, so other writers wait from now on.
    bool isUpdate = false;
    /// Where to say that it is waiting.
    std::ostream *notes = nullptr;
  };

  explicit OutputFile(const std::string &path) : OutputFile(path, Options()) {}
  OutputFile(const std::string &path, Options options);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;

  /// Unbuffered, so that no copy of a secret stays in memory.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

  bool isDirect() const { return target.empty(); }
  /// Where an unfinished file may be kept. The rest is only for a file that is not direct.
  std::string partialPath() const { return target + std::string(partialSuffix); }
  bool isKept() const { return hasPartialName; }
  /// From now on, what is written is under `partialPath()` until it is committed.
  void keepPartial();
  /// Takes over the file that an earlier process kept, unless there is none.
  bool adoptPartial();
  /// Drops all after `size` bytes, and writes on from there.
  void truncate(uint64_t size);

private:
  [[noreturn]] void fail() const;
  [[noreturn]] void failInUse() const;
  void requireReplaceable() const;
  void create();
  /// Takes on the owner and permissions of the target, if there is one, and the bits of `extra`.
  void inheritAccess(mode_t extra) const;
  void syncFolder() const;
  std::string folder() const;
  std::string descriptorPath() const;
  /// Gives the file a name. False if another file has it.
  bool claim(const std::string &name);

  std::string path, target;
  Options options;
  std::optional<FileLock> lock;
  Descriptor descriptor;
  /// Without this or a partial name, the file has none, so not even a kill leaves it behind.
  std::optional<TemporaryName> temporary;
  bool hasPartialName = false;
};

} // namespace lutc
