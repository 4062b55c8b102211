#include "runtime/app/Codec.h"
#include "runtime/app/Session.h"
#include "runtime/base/Work.h"
#include "runtime/capi/Calls.h"
#include "runtime/capi/ClearRows.h"
#include "runtime/capi/Handles.h"

#include <sstream>

using namespace lutc;
using namespace lutc::capi;

namespace {

/// A block of fresh rows has about this many words, or one row.
constexpr size_t blockWords = 1 << 16;

void requireReadable(const lutc_secret_key &key, const CiphertextReader &reader,
                     const std::string &path) {
  requireSameSecrets(key.interface, reader.layout(), path);
  requireSameKeySet("the secret key", key.file.id, path, reader.keySetId());
}

/// `key` is a secret or a public key's handle.
void encryptTo(const char *path, const auto &key, const char *entry, lutc_rows rows,
               decltype(inputLayout) layoutOf) {
  const Interface &interface = key.interface;
  const EntryInterface &chosen = interface.entries[entryIndex(interface, entry)];
  std::vector<Row> clear = readClearRows(chosen.signature, rows, Wanted::SomeEncrypted);
  CiphertextLayout layout = layoutOf(interface, chosen, clear.front());
  size_t words = 1;
  for (const Column &column : layout.columns)
    words += seededWords(column, layout.secrets);
  size_t blockRows = std::clamp<size_t>(blockWords / words, 1, maxBlockRows);

  OutputFile file(requiredPath(path, "output_path"));
  CiphertextWriter writer(file, key.file.id, layout);
  Entropy entropy;
  workObserver.expect(clear.size() * (words - 1) * sizeof(Torus));
  for (size_t first = 0; first < clear.size(); first += blockRows) {
    std::span block = std::span(clear).subspan(first, std::min(blockRows, clear.size() - first));
    writer.writeSeeded(encryptRows(layout, chosen.signature, block, key.file.keys, entropy));
  }
  writer.finish();
  file.commit();
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): C names

lutc_status lutc_encrypt(const lutc_secret_key *key, const char *entry, lutc_rows rows,
                         const char *output_path) {
  return guard([&] { encryptTo(output_path, required(key, "key"), entry, rows, inputLayout); });
}

lutc_status lutc_encrypt_public(const lutc_public_key *key, const char *entry, lutc_rows rows,
                                const char *output_path) {
  return guard(
      [&] { encryptTo(output_path, required(key, "key"), entry, rows, publicInputLayout); });
}

lutc_status lutc_check_entry(const lutc_interface *interface, const char *entry, const char *path) {
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    const std::string &name = agreed.entries[entryIndex(agreed, entry)].signature.name;
    CiphertextReader reader(requiredPath(path, "path"));
    requireSameSecrets(agreed, reader.layout(), path);
    requireLayoutOfEntry(agreed, name, reader.layout(), path);
  });
}

lutc_status lutc_decrypt(const lutc_secret_key *key, const char *path, char **text) {
  clear(text);
  return guard([&] {
    required(text, "text");
    CiphertextReader reader(requiredPath(path, "path"));
    requireReadable(required(key, "key"), reader, path);
    std::ostringstream lines;
    workObserver.expect(reader.rowCount());
    for (size_t row = 0; row < reader.rowCount(); ++row) {
      printRow(lines, reader.layout(), reader.readRow(), row, key->file.keys);
      workObserver.add(1);
    }
    *text = copyForCaller(std::move(lines).str());
  });
}

lutc_status lutc_decrypt_values(const lutc_secret_key *key, const char *path, int64_t **values,
                                size_t *value_count) {
  clear(values, value_count);
  return guard([&] {
    required(values, "values");
    required(value_count, "value_count");
    CiphertextReader reader(requiredPath(path, "path"));
    requireReadable(required(key, "key"), reader, path);
    const std::vector<Column> &columns = reader.layout().columns;
    std::vector<int64_t> all;
    for (size_t row = 0; row < reader.rowCount(); ++row) {
      CiphertextRow encrypted = reader.readRow();
      for (size_t i = 0; i < columns.size(); ++i)
        for (const BigInt &leaf : decryptValue(columns[i].shape, encrypted[i], key->file.keys)) {
          if (!leaf.fits_slong_p())
            throw Error("row " + std::to_string(row + 1) +
                        " holds a number that does not fit int64_t; use lutc_decrypt");
          all.push_back(leaf.get_si());
        }
    }
    *values = static_cast<int64_t *>(copyForCaller(all.data(), all.size() * sizeof(int64_t)));
    *value_count = all.size();
  });
}

// NOLINTEND(readability-identifier-naming)
