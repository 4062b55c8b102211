#include "runtime/capi/Calls.h"
#include "runtime/io/files/CiphertextFiles.h"
#include "runtime/model/Json.h"

#include <cstring>

using namespace lutc;
using namespace lutc::capi;

lutc_status lutc_describe(const char *path, char **json) {
  clear(json);
  return guard([&] {
    required(json, "json");
    CiphertextReader reader(requiredPath(path, "path"));
    *json =
        copyForCaller("{\"rows\":" + std::to_string(reader.rowCount()) + ",\"checksum\":\"" +
                      hexOf(reader.checksum()) + "\",\"layout\":" + toJson(reader.layout()) + "}");
  });
}

// NOLINTBEGIN(readability-identifier-naming): C names

lutc_status lutc_join(const char *const *paths, size_t path_count, const char *output_path) {
  return guard([&] {
    std::vector<std::string> parts = requiredPaths(paths, path_count, "paths");
    if (parts.empty())
      throw UsageError("there is no file to join");
    // The output may be one of the parts.
    OutputFile file(requiredPath(output_path, "output_path"), {.isUpdate = true});
    CiphertextReader first(parts.front());
    ContainerWriter writer(file, FileKind::Ciphertexts, first.keySetId(), toJson(first.layout()));
    for (const std::string &part : parts) {
      CiphertextReader checked(part);
      requireSameKeySet(parts.front(), first.keySetId(), part, checked.keySetId());
      if (checked.layout() != first.layout())
        throw Error("wrong interface: " + part + " holds other columns than " + parts.front());
      // Each block stands alone, so it is copied without being understood.
      ContainerReader blocks(part, FileKind::Ciphertexts);
      while (blocks.nextSection()) {
        std::vector<std::byte> block(blocks.unread());
        blocks.read(block);
        blocks.closeSection();
        writer.writeSection(blocks.tag(), {bytesOf(block)});
      }
    }
    writer.finish();
    file.commit();
  });
}

lutc_status lutc_copy(const char *path, const char *output_path, const char *checksum, int force) {
  return guard([&] {
    std::string from = requiredPath(path, "path"), to = requiredPath(output_path, "output_path");
    std::optional<FileKind> kind = kindOfFile(from);
    bool isSecret =
        kind == FileKind::SecretKey || kind == FileKind::KeyShare || kind == FileKind::Part;
    OutputFile file(to, {.isSecret = isSecret, .force = force != 0, .isUpdate = true});
    if (checksum && kindOfFile(to) == FileKind::Ciphertexts &&
        hexOf(CiphertextReader(to).checksum()) != checksum)
      throw Error(to + " has changed since it was loaded, and that update would be lost; load it "
                       "and evaluate again");
    std::ifstream source;
    // Without a buffer of its own, no copy of a secret stays in memory.
    source.rdbuf()->pubsetbuf(nullptr, 0);
    source.open(from, std::ios::binary);
    SecretVector<char> piece(1 << 20);
    while (size_t count = source.read(piece.data(), std::ssize(piece)).gcount())
      file.write(bytesOf(piece).first(count));
    if (!source.eof())
      throw Error("cannot read " + from + ": " + std::strerror(errno));
    file.commit();
  });
}

// NOLINTEND(readability-identifier-naming)
