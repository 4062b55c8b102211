#include "runtime/app/Inspect.h"

#include "runtime/io/data/Format.h"
#include "runtime/io/data/Text.h"
#include "runtime/io/files/InterfaceFile.h"
#include "runtime/io/files/KeyFiles.h"
#include "runtime/io/files/ResultFile.h"
#include "runtime/io/files/ShareFiles.h"
#include "runtime/io/files/SwitchKeyFile.h"
#include "runtime/model/Chance.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Generations.h"
#include "runtime/model/Json.h"
#include "runtime/model/Names.h"
#include "runtime/model/Security.h"

#include <sstream>

namespace lutc {
namespace {

void describeSecrets(std::ostream &out, const std::vector<SecretParameters> &secrets) {
  for (size_t i = 0; i < secrets.size(); ++i)
    out << "  secret " << i << ": " << nameOf(secrets[i].distribution) << ", dimension "
        << secrets[i].dimension() << ", modulus 2^" << secrets[i].log2Modulus << ", noise 2^"
        << secrets[i].log2Sigma << "\n";
}

void describeKeys(std::ostream &out, const KeyParameters &keys) {
  ChecksumChain chain;
  chain.add(bytesOf(toJson(keys)));
  out << "  key parameters: " << hexOf(chain.endLink()).substr(0, 8) << "\n"
      << "  security: " << (hasSecureKeys(keys) ? "at least" : "LESS THAN") << " 128 bits\n"
      << "  evaluation key: " << evalKeyFileBytes(keys) << " bytes\n";
  describeSecrets(out, keys.secrets);
  if (!keys.extensions.empty())
    out << "  extended " << countOf(keys.extensions.size(), "time") << "; a secret key holds only "
        << countOf(heldSecrets(keys).size(), "secret") << "\n";
  if (keys.hasPublicKey)
    out << "  a public key can encrypt under secret 0\n";
  if (keys.sharedSecret)
    out << "  holders share secret " << *keys.sharedSecret << ", and no one keeps the others\n";
}

void describeKeySet(std::ostream &out, const KeySetId &id) {
  out << "  key set: " << hexOf(bytesOf(id)) << "\n";
}

void describeKeyFile(std::ostream &out, std::string_view kind, const KeySetId &id,
                     const KeyParameters &keys) {
  out << kind << "\n";
  describeKeySet(out, id);
  describeKeys(out, keys);
}

std::string describeHolder(const auto &owner) {
  return "holder " + std::to_string(owner.holder + 1) + " of " +
         std::to_string(owner.quorum.holders) + ", of whom it takes " +
         std::to_string(owner.quorum.needed);
}

void describeValue(std::ostream &out, const std::string &name, const Shape &shape,
                   const Encoding &encoding) {
  out << name << ": " << (encoding.isLasting ? "lasting " : "") << formatShape(shape) << ", as "
      << countOf(digitCount(shape, encoding), "digit") << " of "
      << countOf(encoding.digitBits, "bit") << " (" << nameOf(encoding.form) << ") under secret "
      << encoding.secret << (encoding.shrinking.isPacked ? ", packed" : "");
  if (encoding.isShrunk())
    out << ", shrunk to " << countOf(encoding.shrinking.bits, "bit") << " a word";
  out << "\n";
}

/// The members of a result are numbered, as `NAME=@FILE:0` takes them.
void describeColumns(std::ostream &out, const std::string &indent,
                     std::span<const Column> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto &[name, shape, encoding] = columns[i];
    std::string result = columns.size() == 1 ? "result" : "result." + std::to_string(i);
    describeValue(out, indent + (name.empty() ? result : name), shape, encoding);
  }
}

void describeCkks(std::ostream &out, const std::optional<CkksDescription> &ckks) {
  if (ckks)
    out << "  CKKS: " << toJson(*ckks) << "\n";
}

void describeInterface(std::ostream &out, const Interface &interface) {
  out << (interface.composable ? "composable " : "") << "interface\n";
  describeKeys(out, interface.keys);
  double budget = interface.log2Failure.value_or(defaultLog2Failure);
  out << "  failure budget: " << (interface.log2Failure ? "" : "not stated, so taken for ")
      << formatChance(budget);
  if (budget > defaultLog2Failure)
    out << ", WEAKER THAN " << formatChance(defaultLog2Failure);
  out << "\n";
  for (const EntryInterface &entry : interface.entries) {
    out << "  entry " << formatSignature(entry.signature) << "\n";
    describeColumns(out, "    ", parameterColumns(entry));
    describeColumns(out, "    ", resultColumns(entry));
  }
  describeCkks(out, interface.ckks);
  for (const Shape &shape : namedShapesOf(interface))
    out << "  " << formatDefinition(shape) << "\n";
}

void describeRows(std::ostream &out, const KeySetId &id, const CiphertextLayout &layout,
                  size_t rows) {
  out << (layout.isResult && layout.composable ? "composable " : "")
      << (layout.isResult ? "results, " : "inputs, ") << countOf(rows, "row") << "\n";
  describeKeySet(out, id);
  describeSecrets(out, layout.secrets);
  describeColumns(out, "  ", layout.columns);
}

} // namespace

std::string describeFile(const std::string &path) {
  std::ostringstream out;
  out.precision(4);
  out << path << ": ";
  std::optional<FileKind> kind = kindOfFile(path);
  if (kind == FileKind::SecretKey) {
    auto [id, secrets] = readSecretKey(path);
    describeKeyFile(out, "secret key", id, secrets.parameters);
  } else if (kind == FileKind::EvalKey) {
    auto [id, parameters] = verifyEvalKey(path);
    describeKeyFile(out, "evaluation key", id, parameters);
  } else if (kind == FileKind::PublicKey) {
    auto [id, key] = readPublicKey(path);
    describeKeyFile(out, "public key", id, key.parameters);
  } else if (kind == FileKind::KeyShare) {
    auto [id, share] = readKeyShare(path);
    describeKeyFile(out, "share of " + describeHolder(share), id, share.parameters);
  } else if (kind == FileKind::SwitchKey) {
    SwitchKeyFile key = readSwitchKey(path);
    describeKeyFile(out, "switching key for the CKKS key \"" + key.ckksKey + '"', key.id,
                    key.interface.keys);
    describeCkks(out, key.interface.ckks);
  } else if (kind == FileKind::Part) {
    PartReader part(path);
    out << "part of a decryption of " << countOf(part.skipRows(), "row") << ", by "
        << describeHolder(part.label) << "\n";
    describeKeySet(out, part.keySetId());
  } else if (kind && path.ends_with(partialSuffix)) {
    UnfinishedResults found = readUnfinishedResults(path);
    out << "unfinished ";
    describeRows(out, found.keySetId, found.layout, found.rows);
  } else if (kind || resemblesContainer(path)) {
    CiphertextReader reader(path);
    out << (reader.hasPublicRows() ? "public-key " : "");
    describeRows(out, reader.keySetId(), reader.layout(), reader.rowCount());
  } else {
    describeInterface(out, readInterfaceFile(path));
  }
  return out.str();
}

} // namespace lutc
