#include "runtime/io/files/Container.h"

#include "runtime/io/data/Text.h"

#include <openssl/evp.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

namespace lutc {
namespace {

constexpr uint32_t formatVersion = 1;
constexpr size_t maxHeaderBytes = size_t(16) << 20;
constexpr std::string_view headerTag = "HEAD", endTag = "DONE";

struct Preamble {
  std::array<char, 8> magic{};
  std::array<char, 4> kind{};
  uint32_t version = formatVersion;
  KeySetId id{};
};
static_assert(sizeof(Preamble) == filePreambleBytes);

/// A checksum of its own lets a reader trust the length, and so tell damage from a missing end.
struct SectionHead {
  uint64_t length = 0;
  std::array<char, 4> tag{};
  std::array<std::byte, 4> check{};
};
static_assert(sizeof(SectionHead) == sectionHeadBytes);

std::array<std::byte, 4> checkHead(ChecksumChain &chain, const SectionHead &head) {
  chain.add(std::as_bytes(std::span(&head, 1)).first(offsetof(SectionHead, check)));
  ChecksumChain::Checksum checksum = chain.endLink();
  return {checksum[0], checksum[1], checksum[2], checksum[3]};
}

template <size_t Size>
std::string_view textOf(const std::array<char, Size> &letters) {
  return {letters.data(), Size};
}

std::string shortId(const KeySetId &id) { return hexOf(bytesOf(id).first(4)); }

/// Nothing for a pipe, which cannot be read twice.
std::string startOf(const std::string &path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return {};
  std::ifstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(path, std::ios::binary);
  std::string start(filePreambleBytes, '\0');
  start.resize(file.read(start.data(), filePreambleBytes).gcount());
  return start;
}

void requireHash(bool succeeded) {
  if (!succeeded)
    throw Error("OpenSSL cannot compute SHA-256");
}

} // namespace

std::string hexOf(std::span<const std::byte> bytes) {
  std::string text;
  for (std::byte byte : bytes)
    for (int digit : {int(byte) >> 4, int(byte) & 15})
      text += "0123456789abcdef"[digit];
  return text;
}

std::optional<FileKind> kindOfBytes(std::string_view start) {
  for (size_t i = 0; i < kindTags.size(); ++i)
    if (start.starts_with(fileMagic) && start.substr(fileMagic.size()).starts_with(kindTags[i]))
      return FileKind(i);
  return std::nullopt;
}

std::optional<FileKind> kindOfFile(const std::string &path) { return kindOfBytes(startOf(path)); }

bool resemblesContainer(const std::string &path) {
  std::string start = startOf(path).substr(0, fileMagic.size());
  size_t same = 0;
  for (size_t i = 0; i < start.size(); ++i)
    same += start[i] == fileMagic[i];
  return same > 0 && same + 1 >= start.size();
}

void failWrongKind(const std::string &path, std::optional<FileKind> found,
                   std::string_view wanted) {
  throw Error("wrong kind of file: " + path + " is " +
              std::string(found ? kindNames.at(size_t(*found)) : "of an unknown kind") + ", but " +
              std::string(wanted) + " is needed");
}

void refuseContainer(const std::string &path, std::string_view wanted) {
  if (std::optional<FileKind> kind = path == "-" ? std::nullopt : kindOfFile(path))
    failWrongKind(path, kind, wanted);
}

void requireSameKeySet(const std::string &keyPath, const KeySetId &keyId, const std::string &path,
                       const KeySetId &id) {
  if (keyId != id)
    throw Error("wrong key: " + path + " was encrypted under key set " + shortId(id) + ", but " +
                keyPath + " belongs to key set " + shortId(keyId) +
                "; use the keys from the same run of 'keygen'");
}

ChecksumChain::ChecksumChain() : context(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  requireHash(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr));
}

void ChecksumChain::add(std::span<const std::byte> bytes) {
  requireHash(EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()));
}

ChecksumChain::Checksum ChecksumChain::endLink() {
  Checksum checksum;
  auto *out = reinterpret_cast<unsigned char *>(checksum.data());
  requireHash(EVP_DigestFinal_ex(context.get(), out, nullptr) &&
              EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr));
  add(checksum);
  return checksum;
}

ContainerWriter::ContainerWriter(OutputFile &file, FileKind kind, const KeySetId &id,
                                 std::string_view header)
    : file(file) {
  Preamble preamble{.id = id};
  std::ranges::copy(fileMagic, preamble.magic.begin());
  std::ranges::copy(kindTags.at(size_t(kind)), preamble.kind.begin());
  std::span<const std::byte> bytes = std::as_bytes(std::span(&preamble, 1));
  chain.add(bytes);
  file.write(bytes);
  writeSection(headerTag, {bytesOf(header)});
}

ContainerWriter::ContainerWriter(OutputFile &file, const ContainerPosition &end) : file(file) {
  chain.add(end.checksum);
}

void ContainerWriter::writeSection(std::string_view tag,
                                   std::span<const std::span<const std::byte>> parts) {
  SectionHead head;
  tag.copy(head.tag.data(), head.tag.size());
  for (std::span<const std::byte> part : parts)
    head.length += part.size();
  head.check = checkHead(chain, head);
  file.write(std::as_bytes(std::span(&head, 1)));
  for (std::span<const std::byte> part : parts) {
    chain.add(part);
    file.write(part);
  }
  file.write(chain.endLink());
}

void ContainerWriter::finish() { writeSection(endTag, {}); }

ContainerReader::ContainerReader(const std::string &path, FileKind kind) : path(path) {
  std::error_code fault;
  size = std::filesystem::file_size(path, fault);
  if (fault)
    throw Error("cannot read " + path + ": " +
                (fault == std::errc::not_supported ? "it is not a regular file" : fault.message()));
  // Without a buffer, no copy of a secret stays in memory.
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(path, std::ios::binary);
  if (!file)
    throw Error("cannot read " + path + ": " + std::strerror(errno));

  std::string wanted(kindNames.at(size_t(kind)));
  Preamble preamble;
  std::span<std::byte> bytes = std::as_writable_bytes(std::span(&preamble, 1));
  size_t magicBytes = std::min<uint64_t>(size, fileMagic.size());
  readRaw(bytes.first(magicBytes));
  if (textOf(preamble.magic).substr(0, magicBytes) != fileMagic.substr(0, magicBytes))
    throw Error(path + " is not a lutc file, or its start is damaged; " + wanted + " is needed");
  readRaw(bytes.subspan(magicBytes));
  chain.add(bytes);
  id = preamble.id;

  // This also verifies the preamble, so a flipped bit is not taken for a later version.
  openSection();
  if (preamble.version != formatVersion)
    throw Error(path + " has format version " + std::to_string(preamble.version) +
                ", but this program reads only version " + std::to_string(formatVersion) +
                "; use a later lutc");
  if (std::optional<FileKind> found = kindOfBytes(std::string(fileMagic) += textOf(preamble.kind));
      found != kind)
    failWrongKind(path, found, wanted);
  if (currentTag != headerTag || sectionLeft > maxHeaderBytes)
    failMalformed("it must start with a header of at most 16 MiB");
  header.resize(sectionLeft);
  read(writableBytesOf(header));
  closeSection();
}

void ContainerReader::failDamaged(const std::string &fault) const {
  throw Error(path + " is damaged: " + fault + "; copy it again");
}

void ContainerReader::failTruncated() const {
  throw Error(path + " is truncated: it ends after " + countOf(size, "byte") + "; copy it again");
}

void ContainerReader::failMalformed(const std::string &fault) const {
  throw Error(path + " is malformed: " + fault);
}

void ContainerReader::readRaw(std::span<std::byte> out) {
  if (out.size() > size - offset)
    failTruncated();
  if (!file.read(reinterpret_cast<char *>(out.data()), std::streamsize(out.size())))
    throw Error("cannot read " + path + ": " +
                (file.eof() ? "it changed meanwhile" : std::strerror(errno)));
  offset += out.size();
}

void ContainerReader::openSection() {
  SectionHead head;
  readRaw(std::as_writable_bytes(std::span(&head, 1)));
  if (head.check != checkHead(chain, head))
    failDamaged("a checksum fails before byte " + std::to_string(offset));
  if (head.length > size - offset)
    failTruncated();
  currentTag = textOf(head.tag);
  sectionLeft = head.length;
}

bool ContainerReader::nextSection(std::string_view wantedTag) {
  auto isSkipped = [&] {
    return 'a' <= currentTag[0] && currentTag[0] <= 'z' && currentTag != wantedTag;
  };
  for (openSection(); isSkipped(); openSection())
    closeSection();
  if (currentTag != endTag)
    return true;
  closeSection();
  if (offset != size)
    failDamaged("it has " + countOf(size - offset, "byte") + " after its end");
  return false;
}

void ContainerReader::expectSection(std::string_view wantedTag, uint64_t length) {
  if (!nextSection(wantedTag) || currentTag != wantedTag || sectionLeft != length)
    failMalformed("its header calls for a section " + quote(wantedTag) + " of " +
                  countOf(length, "byte") + ", but " + quote(currentTag) + " of " +
                  countOf(sectionLeft, "byte") + " is there");
}

void ContainerReader::readSection(std::string_view wantedTag, std::span<std::byte> out,
                                  std::span<std::byte> more) {
  expectSection(wantedTag, out.size() + more.size());
  read(out);
  read(more);
  closeSection();
}

void ContainerReader::expectEnd() {
  if (nextSection())
    failMalformed("it has a section " + quote(currentTag) + " that its header does not call for");
}

void ContainerReader::read(std::span<std::byte> out) {
  if (out.size() > sectionLeft)
    failMalformed("the section " + quote(currentTag) + " is too short");
  readRaw(out);
  chain.add(out);
  sectionLeft -= out.size();
}

void ContainerReader::jumpOverSection() {
  offset += std::exchange(sectionLeft, 0);
  file.seekg(std::streamoff(offset));
  ChecksumChain::Checksum stored;
  readRaw(stored);
  chain = {};
  chain.add(stored);
  closed = {offset, stored};
}

void ContainerReader::closeSection() {
  std::vector<std::byte> skipped(std::min<uint64_t>(sectionLeft, 1 << 20));
  while (sectionLeft > 0)
    read(std::span(skipped).first(std::min<uint64_t>(sectionLeft, skipped.size())));
  ChecksumChain::Checksum stored;
  readRaw(stored);
  if (stored != chain.endLink())
    failDamaged("a checksum fails before byte " + std::to_string(offset));
  closed = {offset, stored};
}

} // namespace lutc
