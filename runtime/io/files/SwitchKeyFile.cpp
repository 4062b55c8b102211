#include "runtime/io/files/SwitchKeyFile.h"

#include "runtime/io/files/CkksFiles.h"
#include "runtime/model/Json.h"
#include "runtime/model/KeySize.h"

namespace lutc {
namespace {

constexpr std::string_view nameTag = "NAME", importTag = "INTO", packingTag = "PACK",
                           exportTag = "BACK";

Interface readHeader(std::string_view header) {
  Interface interface = interfaceFromJson(header);
  validateKeyParameters(interface.keys);
  validateCkks(interface);
  return interface;
}

SeededKey readKey(ContainerReader &reader, std::string_view tag, size_t bodyBytes) {
  SeededKey key{.bodies = std::vector<uint8_t>(bodyBytes)};
  reader.readSection(tag, writableBytesOf(key.seed), writableBytesOf(key.bodies));
  return key;
}

} // namespace

void writeSwitchKey(OutputFile &file, const SwitchKeyFile &key) {
  ContainerWriter writer(file, FileKind::SwitchKey, key.id, toJson(key.interface));
  writer.writeSection(nameTag, {bytesOf(key.ckksKey)});
  auto write = [&](std::string_view tag, const SeededKey &part) {
    writer.writeSection(tag, {bytesOf(part.seed), bytesOf(part.bodies)});
  };
  for (const auto &[secret, part] : key.keys.imports)
    write(importTag, part);
  if (key.interface.keys.exportSecret) {
    write(packingTag, key.keys.packing);
    write(exportTag, key.keys.exports);
  }
  writer.finish();
}

SwitchKeyFile readSwitchKey(const std::string &path) {
  ContainerReader reader(path, FileKind::SwitchKey);
  SwitchKeyFile key{reader.keySetId(), reader.parseHeader(readHeader)};
  const Interface &interface = key.interface;
  if (!interface.ckks || !reader.nextSection() || reader.tag() != nameTag ||
      reader.unread() > maxCkksKeyName)
    reader.failMalformed("it names no CKKS key");
  key.ckksKey.resize(reader.unread());
  reader.read(writableBytesOf(key.ckksKey));
  reader.closeSection();
  if (!isCkksKeyName(key.ckksKey))
    reader.failMalformed("it names no CKKS key");

  int degree = interface.ckks->degree;
  for (int secret : importSecrets(interface))
    key.keys.imports[secret] = readKey(
        reader, importTag, ringSwitchBodyBytes(degree, interface.keys.secrets[secret].degree));
  if (interface.keys.exportSecret) {
    KeyParameters own = exportKeyParameters(interface);
    key.keys.packing = readKey(reader, packingTag, evaluationKeyBodyBytes(own));
    key.keys.exports =
        readKey(reader, exportTag, ringSwitchBodyBytes(own.secrets.front().degree, degree));
  }
  reader.expectEnd();
  return key;
}

} // namespace lutc
