#include "runtime/app/CkksCommands.h"

#include "runtime/app/Session.h"
#include "runtime/io/files/CkksFiles.h"
#include "runtime/io/files/KeyFiles.h"
#include "runtime/io/files/SwitchKeyFile.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Generations.h"

namespace lutc {
namespace {

const CkksDescription &descriptionOf(const Interface &interface) {
  if (!interface.ckks)
    throw Error("this program has no values in CKKS ciphertexts; build it with --ckks");
  return *interface.ckks;
}

/// A key serves any program that was built with the `--interface` of its own.
SwitchKeyFile readSwitchKeyFor(const Interface &interface, const std::string &path) {
  SwitchKeyFile key = readSwitchKey(path);
  if (key.interface.ckks != interface.ckks ||
      key.interface.keys.exportSecret != interface.keys.exportSecret ||
      heldSecrets(key.interface.keys) != heldSecrets(interface.keys))
    throw Error("wrong interface: " + path +
                " was made for other parameters than this program's; make one with 'switchkey'");
  return key;
}

/// The CKKS secret is a key too, though no file of lutc's.
OutputFile openOutput(const CommandOptions &options) {
  if (!options.force && resemblesCkksSecret(options.output))
    throw FileInTheWay(options.output +
                       " is a CKKS secret, so it is not overwritten; choose another name");
  return {options.output, options.writing()};
}

/// A file of results does not say which entry point made it.
void requireClearEntry(const Interface &interface, const EntryInterface &chosen,
                       const CkksArray &array) {
  for (const EntryInterface &other : interface.entries)
    if (std::optional<CkksValue> value = ckksResult(interface.ckks, other.signature);
        value && value->array != array && resultColumns(other) == resultColumns(chosen))
      throw UsageError(
          "the results of '" + chosen.signature.name + "' and '" + other.signature.name +
          "' look alike, but go to CKKS differently; say with --entry which these are");
}

/// With no name, the only one.
size_t findCkksParameter(const CkksDescription &ckks, const Signature &signature,
                         const std::string &name) {
  std::vector<size_t> found;
  std::string names;
  for (size_t i = 0; i < signature.parameters.size(); ++i)
    if (const std::string &each = signature.parameters[i].name; ckks.parameters.contains(each)) {
      names += (names.empty() ? "" : ", ") + each;
      if (name.empty() || name == each)
        found.push_back(i);
    }
  if (names.empty())
    throw Error("'" + signature.name + "' takes no parameter from CKKS");
  if (found.size() != 1)
    throw UsageError("--parameter must name one that '" + signature.name +
                     "' takes from CKKS: " + names);
  return found.front();
}

} // namespace

void switchkeyCommand(const Interface &interface, const CommandOptions &options) {
  const CkksDescription &ckks = descriptionOf(interface);
  requireDistinct(options.output, {options.secretKey, options.ckksSecret, options.interface});
  auto [id, secrets] = readSecretKey(options.secretKey, interface.keys);
  CkksSecret other = readCkksSecret(options.ckksSecret, ckks.degree);
  OutputFile file = openOutput(options);
  Entropy entropy;
  writeSwitchKey(file, {id, interface, other.name,
                        generateSwitchKeys(interface, secrets, other.key, entropy)});
  file.commit();
}

void fromCkksCommand(const Interface &interface, const CommandOptions &options) {
  const CkksDescription &ckks = descriptionOf(interface);
  const std::string &path = options.files.front();
  requireDistinct(options.output, {path, options.switchKey, options.interface});
  const EntryInterface &entry = interface.entries[findEntry(interface, options.entry)];
  size_t number = findCkksParameter(ckks, entry.signature, options.parameter);
  const Parameter &parameter = entry.signature.parameters[number];
  CkksValue value = ckksParameter(ckks, parameter).value(); // NOLINT(*-optional-access)
  Encoding encoding = entry.parameters[number];
  const SecretParameters &secret = interface.keys.secrets[encoding.secret];
  encoding.maxVariance = importNoise(secret, ckks.degree);

  SwitchKeyFile key = readSwitchKeyFor(interface, options.switchKey);
  if (!key.keys.imports.contains(encoding.secret))
    throw Error("wrong interface: " + options.switchKey + " lacks the key for '" + parameter.name +
                "'; make it again with 'switchkey', from this program's interface");
  RlweReader reader(path, {ckks.degree, ckks.modulus, value.array.scale, key.ckksKey});
  CkksImport switching(ckks, value, key.keys.imports[encoding.secret], secret);
  OutputFile file = openOutput(options);
  CiphertextWriter writer(
      file, key.id, {heldSecrets(interface.keys), {{parameter.name, parameter.shape, encoding}}});
  while (std::optional<RlweCiphertext> row = reader.next())
    writer.writeWhole(std::array{switching.apply(*row)});
  writer.finish();
  file.commit();
}

void toCkksCommand(const Interface &interface, const CommandOptions &options) {
  const CkksDescription &ckks = descriptionOf(interface);
  const std::string &path = options.files.front();
  requireDistinct(options.output, {path, options.switchKey, options.interface});
  const EntryInterface &entry = interface.entries[findEntry(interface, options.entry)];
  std::optional<CkksValue> value = ckksResult(ckks, entry.signature);
  if (!value)
    throw Error("the result of '" + entry.signature.name + "' does not go to CKKS");
  if (options.entry.empty())
    requireClearEntry(interface, entry, value->array);

  SwitchKeyFile key = readSwitchKeyFor(interface, options.switchKey);
  CiphertextReader reader(path);
  const CiphertextLayout &layout = reader.layout();
  requireSameSecrets(interface, layout, path);
  requireSameKeySet(options.switchKey, key.id, path, reader.keySetId());
  if (!layout.isResult)
    throw Error("wrong kind of file: " + path + " holds inputs, but what 'eval' wrote is needed");
  requireLayoutOfEntry(interface, entry.signature.name, layout, path);
  if (layout.columns != resultLayout(interface, entry).columns)
    throw Error("wrong interface: another program made " + path +
                ", so its error may not be within this one's; use that program");

  CkksExport switching(ckks, *value, key.keys, exportKeyParameters(interface));
  OutputFile file = openOutput(options);
  for (size_t row = 0; row < reader.rowCount(); ++row)
    file.write(formatRlwe({ckks.degree, ckks.modulus, value->array.scale, key.ckksKey},
                          switching.apply(reader.readRow().front().words)));
  file.commit();
}

} // namespace lutc
