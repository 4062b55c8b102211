// Secret, evaluation and public key files. Every fault is thrown as an `Error` that names the file.
#pragma once

#include "runtime/core/KeySource.h"
#include "runtime/core/PublicKey.h"
#include "runtime/io/files/Container.h"

namespace lutc {

template <class Keys>
struct KeyFile {
  KeySetId id{};
  Keys keys;
};

KeySetId newKeySetId(Entropy &entropy);

/// From the header of any key's file.
KeyParameters readKeyParameters(const ContainerReader &reader);

/// The caller commits the file.
void writeSecretKey(OutputFile &file, const KeySetId &id, const SecretKeys &keys);
void writeEvalKey(OutputFile &file, const KeySetId &id, const SeededKeys &keys);
void writePublicKey(OutputFile &file, const KeySetId &id, const PublicKey &key);

/// Each refuses a file that does not serve `expected`, before it reads the keys. A secret or public
/// key serves any parameters with its secrets, and an evaluation key any that its own include.
KeyFile<SecretKeys> readSecretKey(const std::string &path, const KeyParameters &expected);
KeyFile<SeededKeys> readEvalKey(const std::string &path, const KeyParameters &expected);
KeyFile<std::unique_ptr<KeySource>> openEvalKey(const std::string &path,
                                                const KeyParameters &expected);
KeyFile<PublicKey> readPublicKey(const std::string &path, const KeyParameters &expected);

/// For whatever parameters the file names.
KeyFile<SecretKeys> readSecretKey(const std::string &path);
KeyFile<PublicKey> readPublicKey(const std::string &path);
/// Checks the whole file without holding its keys in memory.
KeyFile<KeyParameters> verifyEvalKey(const std::string &path);

} // namespace lutc
