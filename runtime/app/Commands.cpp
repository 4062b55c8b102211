#include "runtime/app/Commands.h"

#include "runtime/app/Codec.h"
#include "runtime/app/InputFiles.h"
#include "runtime/app/Session.h"
#include "runtime/io/KeyFiles.h"
#include "runtime/io/Text.h"

#include <filesystem>

namespace lutc {
namespace {

/// A block of fresh rows has about this many words, or one row.
constexpr size_t seededBlockWords = 1 << 16;

/// Refuses to write one file over another that the same command needs.
void requireDistinct(const std::string &written, const std::vector<std::string> &others) {
  auto resolve = [](const std::string &path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  if (written.empty() || written == "-" || written.starts_with("/dev/"))
    return;
  for (const std::string &other : others)
    if (!other.empty() && !resolve(written).empty() && resolve(written) == resolve(other))
      throw UsageError(written + " is named for two different files; give each its own name");
}

/// Opened before the work starts, so that a bad path does not waste it.
class StatsFile {
public:
  explicit StatsFile(const std::string &path) {
    if (!path.empty())
      file.emplace(path);
  }

  void write(const Stats &stats) {
    if (!file)
      return;
    file->write(formatStats(stats));
    file->commit();
  }

private:
  std::optional<OutputFile> file;
};

} // namespace

void keygenCommand(const lutc_program &program, const CommandOptions &options) {
  requireDistinct(options.secretKey, {options.evalKey});
  OutputFile secretFile(options.secretKey, {.isSecret = true, .force = options.force});
  OutputFile evalFile(options.evalKey, {.force = options.force});
  Entropy entropy;
  KeySetId id = newKeySetId(entropy);
  SecretKeys secrets = generateSecretKeys(interfaceOf(program).keys, entropy);
  writeSecretKey(secretFile, id, secrets);
  writeEvalKey(evalFile, id, generateEvaluationKeys(secrets, entropy));
  // The secret goes last, so that no failure costs the old one.
  evalFile.commit();
  secretFile.commit();
}

void encryptCommand(const lutc_program &program, const CommandOptions &options) {
  requireDistinct(options.output, {options.rows.file.value_or("")});
  Interface interface = interfaceOf(program);
  const EntryInterface &entry = interface.entries[findEntry(interface, options.entry)];
  std::vector<Row> rows = readRows(entry.signature, options.rows, Wanted::SomeEncrypted);
  auto [id, secrets] = readSecretKey(options.secretKey, interface.keys);

  CiphertextLayout layout = inputLayout(interface, entry, rows.front());
  for (const Parameter &parameter : entry.signature.parameters)
    if (!parameter.isPublic &&
        std::ranges::find(layout.columns, parameter.name, &Column::name) == layout.columns.end())
      std::cerr << "note: '" << parameter.name
                << "' has no value here, so 'eval' will need it from "
                << "another file\n";
  size_t words = 1;
  for (const Column &column : layout.columns)
    words += seededWords(column, layout.secrets);
  size_t blockRows = std::clamp<size_t>(seededBlockWords / words, 1, maxBlockRows);

  OutputFile file(options.output);
  CiphertextWriter writer(file, id, layout);
  Entropy entropy;
  for (size_t first = 0; first < rows.size(); first += blockRows) {
    std::span block = std::span(rows).subspan(first, std::min(blockRows, rows.size() - first));
    writer.writeSeeded(encryptRows(layout, entry.signature, block, secrets, entropy));
  }
  writer.finish();
  file.commit();
}

void evalCommand(const lutc_program &program, const CommandOptions &options) {
  std::string rowFile = options.rows.file.value_or("");
  requireDistinct(options.output, {options.evalKey, rowFile});
  requireDistinct(options.stats, {options.evalKey, rowFile, options.output});
  requireDistinct(options.stats, options.ciphertexts);
  Interface interface = interfaceOf(program);
  size_t index = findEntry(interface, options.entry);
  const EntryInterface &entry = interface.entries[index];
  InputFiles inputs(interface, entry, options.ciphertexts);
  requireDistinct(options.output, inputs.irreplaceablePaths());
  std::vector<Row> publicRows = readRows(entry.signature, options.rows, Wanted::Public);
  size_t rows = inputs.rowCount() == 1 ? publicRows.size() : inputs.rowCount();
  if (publicRows.size() != 1 && publicRows.size() != rows)
    throw Error(rowFile + " has " + countOf(publicRows.size(), "row") + ", but " +
                inputs.longestPath() + " has " + std::to_string(rows) +
                "; give a row of public values for each, or one for all");
  OutputFile file(options.output);
  StatsFile statsFile(options.stats);

  Stopwatch loading;
  auto [id, keys] = readEvalKey(options.evalKey, interface.keys);
  requireSameKeySet(options.evalKey, id, options.ciphertexts.front(), inputs.keySetId());
  Stats stats{.rows = rows, .prepareSeconds = loading.seconds()};

  CiphertextWriter writer(file, id, resultLayout(interface, entry));
  auto readRow = [&](size_t row) {
    return EncryptedRow{inputs.readRow(), publicRows[publicRows.size() == 1 ? 0 : row]};
  };
  evaluateRows(program, index, std::move(keys), stats, readRow,
               [&](std::span<const Ciphertexts> results) { writer.writeWhole(results); });
  writer.finish();
  file.commit();
  statsFile.write(stats);
}

void decryptCommand(const lutc_program &program, const CommandOptions &options) {
  Interface interface = interfaceOf(program);
  auto [id, secrets] = readSecretKey(options.secretKey, interface.keys);
  const std::string &path = options.ciphertexts.front();
  CiphertextReader reader(path);
  requireSameSecrets(interface, reader.layout(), path);
  requireSameKeySet(options.secretKey, id, path, reader.keySetId());
  for (size_t row = 0; row < reader.rowCount(); ++row)
    printRow(std::cout, reader.layout(), reader.readRow(), row, secrets);
  flushResults(std::cout);
}

void runCommand(const lutc_program &program, const CommandOptions &options) {
  requireDistinct(options.stats, {options.rows.file.value_or("")});
  Interface interface = interfaceOf(program);
  const Signature &signature = interface.entries[findEntry(interface, options.entry)].signature;
  std::vector<Row> rows = readRows(signature, options.rows);
  StatsFile statsFile(options.stats);
  statsFile.write(runEncrypted(program, signature.name, rows, options.threads, std::cout));
}

} // namespace lutc
