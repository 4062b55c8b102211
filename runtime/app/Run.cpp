#include "runtime/app/App.h"
#include "runtime/app/Codec.h"
#include "runtime/app/Session.h"
#include "runtime/base/Parallel.h"

namespace lutc {

template <class Rows>
static Stats runRows(const lutc_program &program, const std::string &entryName, Rows &rows,
                     RunOptions options, std::ostream &out) {
  setThreadCount(options.threads);
  Interface interface = interfaceOf(program);
  size_t index = findEntry(interface, entryName);
  const EntryInterface &entry = interface.entries[index];
  CiphertextLayout results = resultLayout(interface, entry);

  Stats stats{.device = chooseDevice(program, options.device)};
  Entropy entropy;
  Stopwatch generating;
  SecretKeys secrets = generateSecretKeys(interface.keys, entropy);
  SeededKeys keys = generateEvaluationKeys(secrets, entropy);
  std::optional<PublicKey> publicKey;
  if (interface.keys.hasPublicKey)
    publicKey = generatePublicKey(secrets, entropy);
  stats.keygenSeconds = generating.seconds();

  Stopwatch loading;
  std::unique_ptr<LoadedKeys> loaded =
      loadKeys(*sourceOf(keys), program.entries[index], stats.device);
  keys = {};
  stats.prepareSeconds = loading.seconds();

  size_t printed = 0;
  auto produce = [&](size_t row) {
    return publicKey ? encryptRow(interface, entry, rows.at(row), *publicKey, entropy)
                     : encryptRow(interface, entry, rows.at(row), secrets, entropy);
  };
  Task task{.activity = "evaluating", .rows = rows.size(), .prints = true};
  evaluateRows(program, index, *loaded, task, stats, produce,
               [&](std::span<const Ciphertexts> chunk) {
                 for (const Ciphertexts &result : chunk)
                   printRow(out, results, storedRow(results, result), printed++, secrets);
                 flushResults(out);
               });
  return stats;
}

Stats runEncrypted(const lutc_program &program, const std::string &entry,
                   const std::vector<Row> &rows, RunOptions options, std::ostream &out) {
  return runRows(program, entry, rows, options, out);
}

Stats runEncrypted(const lutc_program &program, const std::string &entry, RowStream &rows,
                   RunOptions options, std::ostream &out) {
  return runRows(program, entry, rows, options, out);
}

} // namespace lutc
