#include "runtime/io/files/KeyFiles.h"

#include "runtime/model/Generations.h"
#include "runtime/model/Json.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Names.h"
#include "runtime/model/PublicKey.h"

namespace lutc {
namespace {

constexpr std::string_view secretTag = "SECR", publicTag = "PUBK";
/// By `KeyList`.
constexpr std::array<std::string_view, keyLists.size()> keyTags{"KSWI", "ROTA", "PACK",
                                                                "GGSW", "SCHE", "ZERO"};
static_assert(sizeof(Seed) == seedBytes);

void requireSameSecrets(const ContainerReader &reader, const std::string &path,
                        const KeyParameters &expected) {
  if (heldSecrets(readKeyParameters(reader)) != heldSecrets(expected))
    throw Error("wrong interface: " + path +
                " was made for other parameters than this program's; use the key that belongs "
                "to this program, or build it with the --interface that the key was made for");
}

void openKey(ContainerReader &reader, const KeyPlace &place) {
  reader.expectSection(keyTags[size_t(place.list)], seedBytes + place.bodyBytes);
}

/// The file may also hold keys that later extensions added, which it passes over.
class FileSource final : public KeySource {
public:
  FileSource(const std::string &path, const KeyParameters &expected)
      : KeySource(expected), reader(path, FileKind::EvalKey) {
    requireSameSecrets(reader, path, expected);
    KeyParameters own = readKeyParameters(reader);
    if (!includesKeys(own, expected))
      throw Error("wrong interface: " + path +
                  " lacks keys that this program needs\nnote: the owner of the secret key makes "
                  "them with 'evalkey', from this program's interface");
    places = placesOf(own);
  }

  Seed open(const KeyPlace &place) override {
    moveTo(&place);
    Seed seed;
    reader.read(writableBytesOf(seed));
    return seed;
  }

  void read(std::span<uint8_t> out) override { reader.read(writableBytesOf(out)); }
  void close() override { reader.closeSection(); }

  void finish() override {
    moveTo(nullptr);
    reader.expectEnd();
  }

  void skip(const KeyPlace &place) override {
    moveTo(&place);
    reader.jumpOverSection();
  }

  ContainerReader reader;

private:
  /// Opens a key's section, or with null passes all that are left.
  void moveTo(const KeyPlace *wanted) {
    while (next < places.size()) {
      const KeyPlace &place = places[next++];
      openKey(reader, place);
      if (wanted && place.list == wanted->list && place.index == wanted->index)
        return;
      reader.jumpOverSection();
    }
  }

  std::vector<KeyPlace> places;
  size_t next = 0;
};

} // namespace

KeyParameters readKeyParameters(const ContainerReader &reader) {
  return reader.parseHeader([](std::string_view header) {
    KeyParameters parameters = keyParametersFromJson(header);
    validateKeyParameters(parameters);
    return parameters;
  });
}

KeySetId newKeySetId(Entropy &entropy) {
  KeySetId id;
  std::copy_n(entropy.nextSeed().begin(), id.size(), id.begin());
  return id;
}

void writeSecretKey(OutputFile &file, const KeySetId &id, const SecretKeys &keys) {
  ContainerWriter writer(file, FileKind::SecretKey, id, toJson(keys.parameters));
  for (const SecretKey &secret : std::span(keys.secrets).first(heldSecrets(keys.parameters).size()))
    writer.writeSection(secretTag, {bytesOf(secret.coefficients)});
  writer.finish();
}

void writeEvalKey(OutputFile &file, const KeySetId &id, const SeededKeys &keys) {
  ContainerWriter writer(file, FileKind::EvalKey, id, toJson(keys.parameters));
  for (size_t list = 0; list < keyLists.size(); ++list)
    for (const SeededKey &key : keys.*keyLists[list])
      writer.writeSection(keyTags[list], {bytesOf(key.seed), bytesOf(key.bodies)});
  writer.finish();
}

static KeyFile<SecretKeys> readSecrets(ContainerReader &reader, const KeyParameters &expected) {
  SecretKeys keys{expected};
  for (const SecretParameters &parameters : heldSecrets(expected)) {
    reader.expectSection(secretTag, parameters.dimension());
    SecretKey secret{parameters, SecretVector<uint8_t>(parameters.dimension())};
    reader.read(writableBytesOf(secret.coefficients));
    reader.closeSection();
    int most = largestCoefficient(parameters.distribution);
    int lift = parameters.distribution == Distribution::Binary ? 0 : most;
    bool isValid = true;
    for (uint8_t coefficient : secret.coefficients)
      isValid &= uint8_t(coefficient + lift) <= most + lift;
    if (!isValid)
      reader.failMalformed("a secret is not " + std::string(nameOf(parameters.distribution)));
    keys.secrets.push_back(std::move(secret));
  }
  reader.expectEnd();
  return {reader.keySetId(), std::move(keys)};
}

KeyFile<SecretKeys> readSecretKey(const std::string &path, const KeyParameters &expected) {
  ContainerReader reader(path, FileKind::SecretKey);
  requireSameSecrets(reader, path, expected);
  return readSecrets(reader, expected);
}

KeyFile<SecretKeys> readSecretKey(const std::string &path) {
  ContainerReader reader(path, FileKind::SecretKey);
  return readSecrets(reader, readKeyParameters(reader));
}

void writePublicKey(OutputFile &file, const KeySetId &id, const PublicKey &key) {
  ContainerWriter writer(file, FileKind::PublicKey, id, toJson(key.parameters));
  writer.writeSection(publicTag, {bytesOf(key.zeros.seed), bytesOf(key.zeros.bodies)});
  writer.finish();
}

static KeyFile<PublicKey> readZeros(ContainerReader &reader, const KeyParameters &expected) {
  if (!expected.hasPublicKey)
    reader.failMalformed("its parameters have no public key");
  PublicKey key{expected, {.bodies = std::vector<Torus>(publicKeyWords(expected.secrets[0]))}};
  reader.readSection(publicTag, writableBytesOf(key.zeros.seed), writableBytesOf(key.zeros.bodies));
  reader.expectEnd();
  return {reader.keySetId(), std::move(key)};
}

KeyFile<PublicKey> readPublicKey(const std::string &path, const KeyParameters &expected) {
  ContainerReader reader(path, FileKind::PublicKey);
  requireSameSecrets(reader, path, expected);
  if (!expected.hasPublicKey)
    throw Error("wrong interface: " + path + " is a public key, but this program takes none; " +
                "build it with --public-key");
  return readZeros(reader, expected);
}

KeyFile<PublicKey> readPublicKey(const std::string &path) {
  ContainerReader reader(path, FileKind::PublicKey);
  return readZeros(reader, readKeyParameters(reader));
}

KeyFile<std::unique_ptr<KeySource>> openEvalKey(const std::string &path,
                                                const KeyParameters &expected) {
  auto source = std::make_unique<FileSource>(path, expected);
  return {source->reader.keySetId(), std::move(source)};
}

KeyFile<SeededKeys> readEvalKey(const std::string &path, const KeyParameters &expected) {
  auto [id, source] = openEvalKey(path, expected);
  return {id, source->readAll()};
}

KeyFile<KeyParameters> verifyEvalKey(const std::string &path) {
  ContainerReader reader(path, FileKind::EvalKey);
  KeyParameters parameters = readKeyParameters(reader);
  for (const KeyPlace &place : placesOf(parameters)) {
    openKey(reader, place);
    reader.closeSection();
  }
  reader.expectEnd();
  return {reader.keySetId(), parameters};
}

} // namespace lutc
