// The framing that every key and ciphertext file shares: a preamble, then tagged sections whose
// checksums are chained. docs/formats.md gives the format.
#pragma once

#include "runtime/base/Error.h"
#include "runtime/io/files/OutputFile.h"
#include "runtime/model/FileSize.h"

#include <array>
#include <bit>
#include <fstream>
#include <memory>

struct evp_md_ctx_st; // NOLINT(readability-identifier-naming): OpenSSL's name

namespace lutc {

static_assert(std::endian::native == std::endian::little, "words are stored as they are in memory");

/// The kind that a file's first bytes claim. Nothing for any other file, or one that is not regular
/// or cannot be read.
std::optional<FileKind> kindOfBytes(std::string_view start);
std::optional<FileKind> kindOfFile(const std::string &path);
/// Whether a file starts with the magic number, but for one byte or a missing end.
bool resemblesContainer(const std::string &path);

[[noreturn]] void failWrongKind(const std::string &path, std::optional<FileKind> found,
                                std::string_view wanted);

/// For a file that should be text. Keys or ciphertexts, named by mistake, may be too large to read
/// whole. `-` is standard input, and passes.
void refuseContainer(const std::string &path, std::string_view wanted);

/// Drawn at key generation, and carried by every file that belongs to those keys.
using KeySetId = std::array<uint8_t, 16>;

/// Throws unless the two files belong to one key set.
void requireSameKeySet(const std::string &keyPath, const KeySetId &keyId, const std::string &path,
                       const KeySetId &id);

template <class Words>
std::span<const std::byte> bytesOf(const Words &words) {
  return std::as_bytes(std::span(words));
}

template <class Words>
std::span<std::byte> writableBytesOf(Words &words) {
  return std::as_writable_bytes(std::span(words));
}

std::string hexOf(std::span<const std::byte> bytes);

/// SHA-256, restarted from its own result after each link.
class ChecksumChain {
public:
  using Checksum = std::array<std::byte, sectionChecksumBytes>;

  ChecksumChain();
  void add(std::span<const std::byte> bytes);
  Checksum endLink();

private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st *)> context;
};

/// A place between two sections. The checksum covers all that is before it.
struct ContainerPosition {
  uint64_t offset = 0;
  ChecksumChain::Checksum checksum{};
};

class ContainerWriter {
public:
  ContainerWriter(OutputFile &file, FileKind kind, const KeySetId &id, std::string_view header);
  /// Goes on with a file that ends at `end`.
  ContainerWriter(OutputFile &file, const ContainerPosition &end);

  /// The section's payload is the parts, end to end.
  void writeSection(std::string_view tag, std::span<const std::span<const std::byte>> parts);
  void writeSection(std::string_view tag, std::initializer_list<std::span<const std::byte>> parts) {
    writeSection(tag, std::span(parts));
  }
  /// Marks the end. The caller then commits the file.
  void finish();

private:
  OutputFile &file;
  ChecksumChain chain;
};

/// Throws an `Error` that says whether the file is foreign, of another kind, cut short or damaged.
class ContainerReader {
public:
  ContainerReader(const std::string &path, FileKind kind);

  const KeySetId &keySetId() const { return id; }

  /// Parses the header, adding the file's name to any fault.
  template <class Parse>
  auto parseHeader(Parse parse) const {
    try {
      return parse(header);
    } catch (const Error &error) {
      throw Error(path + ": " + error.what());
    }
  }

  /// Opens the next section that is not optional, or has `wantedTag`. False at the end of the file.
  bool nextSection(std::string_view wantedTag = {});
  /// Opens the next section, which must have this tag and length.
  void expectSection(std::string_view wantedTag, uint64_t length);
  /// Expects a section that just fills `out` and then `more`, and reads and closes it.
  void readSection(std::string_view wantedTag, std::span<std::byte> out,
                   std::span<std::byte> more = {});
  std::string_view tag() const { return currentTag; }
  /// What is left of the open section. The file is known to be at least that long.
  uint64_t unread() const { return sectionLeft; }
  /// What it reads may be trusted only after `closeSection`.
  void read(std::span<std::byte> out);
  /// Skips what is left of the section, and verifies its checksum.
  void closeSection();
  /// Goes past the section without reading it, and so without finding damage in it.
  void jumpOverSection();
  void expectEnd();
  /// The end of the last section that was closed.
  const ContainerPosition &position() const { return closed; }
  /// For a file whose checksums hold, but whose parts do not fit together.
  [[noreturn]] void failMalformed(const std::string &fault) const;

private:
  void readRaw(std::span<std::byte> out);
  void openSection();
  [[noreturn]] void failDamaged(const std::string &fault) const;
  [[noreturn]] void failTruncated() const;

  std::string path, header, currentTag;
  std::ifstream file;
  uint64_t size = 0, offset = 0, sectionLeft = 0;
  KeySetId id{};
  ChecksumChain chain;
  ContainerPosition closed;
};

} // namespace lutc
