#include "runtime/io/files/ShareFiles.h"

#include "runtime/model/Json.h"

namespace lutc {
namespace {

constexpr std::string_view holderTag = "HOLD", termsTag = "TERM", sourceTag = "FILE",
                           rowTag = "PART";

/// The holder, counted from 1; how many there are; and how many are needed.
using HolderWords = std::array<int32_t, 3>;

void writeHolder(ContainerWriter &writer, const auto &owner) {
  HolderWords words{owner.holder + 1, owner.quorum.holders, owner.quorum.needed};
  writer.writeSection(holderTag, {bytesOf(words)});
}

void readHolder(ContainerReader &reader, auto &owner) {
  owner.parameters = readKeyParameters(reader);
  HolderWords words;
  reader.readSection(holderTag, writableBytesOf(words));
  owner.quorum = {words[1], words[2]};
  if (!owner.parameters.sharedSecret || !owner.quorum.isValid() || words[0] < 1 ||
      words[0] > owner.quorum.holders)
    reader.failMalformed("it is not that of any holder of a shared key");
  owner.holder = words[0] - 1;
}

} // namespace

void writeKeyShare(OutputFile &file, const KeySetId &id, const KeyShare &share) {
  ContainerWriter writer(file, FileKind::KeyShare, id, toJson(share.parameters));
  writeHolder(writer, share);
  writer.writeSection(termsTag, {bytesOf(share.terms)});
  writer.finish();
}

KeyFile<KeyShare> readKeyShare(const std::string &path) {
  ContainerReader reader(path, FileKind::KeyShare);
  KeyShare share;
  readHolder(reader, share);
  share.terms.resize(share.quorum.termsOf(share.holder).size() * termWords(share.parameters));
  reader.readSection(termsTag, writableBytesOf(share.terms));
  reader.expectEnd();
  return {reader.keySetId(), std::move(share)};
}

PartWriter::PartWriter(OutputFile &file, const KeySetId &id, const PartLabel &label)
    : writer(file, FileKind::Part, id, toJson(label.parameters)) {
  writeHolder(writer, label);
  writer.writeSection(sourceTag, {bytesOf(label.checksum)});
}

void PartWriter::writeRow(std::span<const Torus> words) {
  writer.writeSection(rowTag, {bytesOf(words)});
}

PartReader::PartReader(const std::string &path) : path(path), reader(path, FileKind::Part) {
  readHolder(reader, label);
  reader.readSection(sourceTag, label.checksum);
}

void PartReader::readRow(std::span<Torus> words) {
  reader.readSection(rowTag, writableBytesOf(words));
}

size_t PartReader::skipRows() {
  size_t rows = 0;
  for (; reader.nextSection(); ++rows)
    reader.closeSection();
  return rows;
}

} // namespace lutc
