#include "runtime/app/Client.h"

#include "runtime/app/CkksCommands.h"
#include "runtime/app/Codec.h"
#include "runtime/app/FailureBudget.h"
#include "runtime/app/Inspect.h"
#include "runtime/app/Session.h"
#include "runtime/io/files/InterfaceFile.h"
#include "runtime/io/files/KeyFiles.h"
#include "runtime/model/Generations.h"

namespace lutc {
namespace {

/// A block of fresh rows has at most this many words, or one row; and at most this many rows.
constexpr size_t seededBlockWords = 1 << 14, seededBlockRows = 256;

/// Holds the file to the interface, unless that is null.
void printRows(const KeyFile<SecretKeys> &key, const Interface *interface,
               const CommandOptions &options) {
  const std::string &path = options.files.front();
  CiphertextReader reader(path);
  if (reader.layout().secrets != heldSecrets(key.keys.parameters))
    throw Error("wrong interface: " + path + " was encrypted with other parameters than " +
                options.secretKey + " has; use the key that it was made with");
  requireSameKeySet(options.secretKey, key.id, path, reader.keySetId());
  if (interface)
    requireLayoutOfEntry(*interface, options.entry, reader.layout(), path);
  Progress progress({.activity = "decrypting", .rows = reader.rowCount(), .prints = true});
  for (size_t row = 0; row < reader.rowCount(); ++row) {
    progress.makeRoom();
    printRow(std::cout, reader.layout(), reader.readRow(), row, key.keys);
    progress.show(double(row + 1));
  }
  flushResults(std::cout);
}

/// The key must suit `interface`, and the file `agreed`, unless they are null.
void decrypt(const Interface *interface, const Interface *agreed, const CommandOptions &options) {
  if (kindOfFile(options.secretKey) == FileKind::KeyShare)
    return partCommand(agreed, options);
  KeyFile<SecretKeys> key = interface ? readSecretKey(options.secretKey, interface->keys)
                                      : readSecretKey(options.secretKey);
  if (!options.output.empty())
    throw UsageError(
        "-o is for a holder's part; with a whole secret key, 'decrypt' prints the rows");
  printRows(key, agreed, options);
}

void decryptFromInterfaceFile(const CommandOptions &options) {
  if (options.interface.empty() && !options.entry.empty())
    throw UsageError("--entry needs --interface, which says what that entry point returns");
  if (options.interface.empty())
    return decrypt(nullptr, nullptr, options);
  Interface interface = readInterfaceFile(options.interface);
  if (!options.entry.empty())
    findEntry(interface, options.entry);
  decrypt(&interface, &interface, options);
}

Interface chosenInterface(const CommandOptions &options) {
  Interface interface = readSecureInterfaceFile(options.interface);
  if (!options.entry.empty())
    findEntry(interface, options.entry);
  return interface;
}

} // namespace

void keygenCommand(const Interface &interface, const CommandOptions &options) {
  requireDistinct(options.secretKey, {options.evalKey, options.publicKey, options.interface});
  requireDistinct(options.evalKey, {options.publicKey, options.interface});
  requireDistinct(options.publicKey, {options.interface});
  requireAcceptedBudget(interface, options.log2Failure, "pass --failure");
  if (interface.keys.sharedSecret || options.holders)
    return shareKeysCommand(interface, options);
  OutputFile::Options writing = options.writing();
  writing.mustBeNew = true;
  OutputFile::Options secretly = writing;
  secretly.isSecret = true;
  OutputFile secretFile(options.secretKey, secretly), evalFile(options.evalKey, writing);
  std::optional<OutputFile> publicFile;
  if (!options.publicKey.empty())
    publicFile.emplace(options.publicKey, writing);
  Entropy entropy;
  KeySetId id = newKeySetId(entropy);
  SecretKeys secrets = generateSecretKeys(interface.keys, entropy);
  if (publicFile)
    writePublicKey(*publicFile, id, generatePublicKey(secrets, entropy));
  writeSecretKey(secretFile, id, secrets);
  writeEvalKey(evalFile, id, generateEvaluationKeys(secrets, entropy));
  // The secret goes last, so that no failure costs the old one.
  evalFile.commit();
  if (publicFile)
    publicFile->commit();
  secretFile.commit();
  if (interface.keys.hasPublicKey && !publicFile)
    std::cerr << "note: these keys have no public key, since --public-key named no file for it\n";
}

void evalkeyCommand(const Interface &interface, const CommandOptions &options) {
  requireDistinct(options.output, {options.secretKey, options.interface});
  requireAcceptedBudget(interface, options.log2Failure, "pass --failure");
  auto [id, secrets] = readSecretKey(options.secretKey, interface.keys);
  OutputFile file(options.output, options.writing());
  Entropy entropy;
  writeEvalKey(file, id, generateEvaluationKeys(secrets, entropy));
  file.commit();
}

template <class Key>
static void writeInputs(const Interface &interface, const EntryInterface &entry, RowStream &rows,
                        const CiphertextLayout &layout, const KeyFile<Key> &key, OutputFile &file) {
  // Where there is lasting state, it is usual for the parameters to come apart.
  for (const Parameter &parameter : entry.signature.parameters)
    if (!parameter.isPublic && !interface.anyLasts(entry.parameters) &&
        std::ranges::find(layout.columns, parameter.name, &Column::name) == layout.columns.end())
      std::cerr << "note: '" << parameter.name
                << "' has no value here, so 'eval' will need it from another file\n";
  size_t words = 1;
  for (const Column &column : layout.columns)
    words += seededWords(column, layout.secrets);
  size_t blockRows = std::clamp<size_t>(seededBlockWords / words, 1, seededBlockRows);

  CiphertextWriter writer(file, key.id, layout);
  Entropy entropy;
  Progress progress({.activity = "encrypting", .rows = rows.size()});
  for (size_t next = 0; next < rows.size();) {
    std::vector<Row> copies;
    std::span<const Row> block(&rows.at(next++), 1);
    // A row that fills a block may be a large table, and is not copied.
    if (blockRows > 1) {
      copies.push_back(block.front());
      while (next < rows.size() && copies.size() < blockRows)
        copies.push_back(rows.at(next++));
      block = copies;
    }
    writer.writeSeeded(encryptRows(layout, entry.signature, block, key.keys, entropy));
    progress.show(double(next));
  }
  writer.finish();
  file.commit();
}

void encryptCommand(const Interface &interface, const CommandOptions &options) {
  requireDistinct(options.output,
                  {options.rows.file.value_or(""), options.interface, options.publicKey});
  OutputFile file(options.output, options.writing());
  // Not even --force replaces the only key that can read the output.
  requireDistinct(options.output, {options.secretKey});
  const EntryInterface &entry = interface.entries[findEntry(interface, options.entry)];
  RowStream rows(entry.signature, options.rows, Wanted::SomeEncrypted);
  if (options.publicKey.empty())
    writeInputs(interface, entry, rows, inputLayout(interface, entry, rows.front()),
                readSecretKey(options.secretKey, interface.keys), file);
  else
    writeInputs(interface, entry, rows, publicInputLayout(interface, entry, rows.front()),
                readPublicKey(options.publicKey, interface.keys), file);
}

void decryptCommand(const Interface &interface, const CommandOptions &options) {
  decrypt(&interface, options.entry.empty() ? nullptr : &interface, options);
}

Tool clientTool() {
  using Options = const CommandOptions &;
  auto withInterface = [](auto *command) {
    return [=](Options options) { command(chosenInterface(options), options); };
  };
  return {.description =
              "Makes keys, encrypts and decrypts for a lutc program, given its interface.\n",
          .readsInterface = true,
          .keygen = withInterface(keygenCommand),
          .evalkey = withInterface(evalkeyCommand),
          .encrypt = withInterface(encryptCommand),
          .decrypt = decryptFromInterfaceFile,
          .combine = combineCommand,
          .inspect =
              [](Options options) {
                for (const std::string &path : options.files)
                  std::cout << describeFile(path);
                flushResults(std::cout);
              },
          .switchkey = withInterface(switchkeyCommand),
          .fromCkks = withInterface(fromCkksCommand),
          .toCkks = withInterface(toCkksCommand)};
}

} // namespace lutc
