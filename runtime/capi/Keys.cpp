#include "runtime/base/Parallel.h"
#include "runtime/capi/Calls.h"
#include "runtime/capi/Handles.h"

#include <filesystem>

using namespace lutc;
using namespace lutc::capi;

// NOLINTBEGIN(readability-identifier-naming): C names

lutc_status lutc_keygen(const lutc_interface *interface, int threads, lutc_secret_key **secret_key,
                        lutc_eval_key **eval_key) {
  clear(secret_key, eval_key);
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    required(secret_key, "secret_key");
    required(eval_key, "eval_key");
    ScopedThreadCount scope(checkedThreads(threads));
    Entropy entropy;
    KeySetId id = newKeySetId(entropy);
    std::unique_ptr<lutc_secret_key> secret(
        new lutc_secret_key{agreed, {id, generateSecretKeys(agreed.keys, entropy)}});
    *eval_key = new lutc_eval_key{{id, generateEvaluationKeys(secret->file.keys, entropy)}};
    *secret_key = secret.release();
  });
}

// NOLINTEND(readability-identifier-naming)

lutc_status lutc_secret_key_load(const lutc_interface *interface, const char *path,
                                 lutc_secret_key **out) {
  clear(out);
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    required(out, "out");
    *out = new lutc_secret_key{agreed, readSecretKey(requiredPath(path, "path"), agreed.keys)};
  });
}

lutc_status lutc_secret_key_save(const lutc_secret_key *key, const char *path, int force) {
  return guard([&] {
    const auto &[id, keys] = required(key, "key").file;
    std::string target = requiredPath(path, "path");
    if (std::error_code ignored; !force && std::filesystem::is_regular_file(target, ignored))
      throw Error(target + " exists, and what was encrypted under a secret key is lost with it; "
                           "choose another name, or set 'force' to replace it");
    OutputFile file(target, {.isSecret = true, .force = force != 0});
    writeSecretKey(file, id, keys);
    file.commit();
  });
}

void lutc_secret_key_free(lutc_secret_key *key) { delete key; }

lutc_status lutc_eval_key_load(const lutc_interface *interface, const char *path,
                               lutc_eval_key **out) {
  clear(out);
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    required(out, "out");
    *out = new lutc_eval_key{readEvalKey(requiredPath(path, "path"), agreed.keys)};
  });
}

lutc_status lutc_eval_key_save(const lutc_eval_key *key, const char *path) {
  return guard([&] {
    const auto &[id, keys] = required(key, "key").file;
    OutputFile file(requiredPath(path, "path"));
    writeEvalKey(file, id, keys);
    file.commit();
  });
}

void lutc_eval_key_free(lutc_eval_key *key) { delete key; }

lutc_status lutc_public_key_create(const lutc_secret_key *key, lutc_public_key **out) {
  clear(out);
  return guard([&] {
    const auto &[id, secrets] = required(key, "key").file;
    required(out, "out");
    Entropy entropy;
    *out = new lutc_public_key{key->interface, {id, generatePublicKey(secrets, entropy)}};
  });
}

lutc_status lutc_public_key_load(const lutc_interface *interface, const char *path,
                                 lutc_public_key **out) {
  clear(out);
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    required(out, "out");
    *out = new lutc_public_key{agreed, readPublicKey(requiredPath(path, "path"), agreed.keys)};
  });
}

lutc_status lutc_public_key_save(const lutc_public_key *key, const char *path) {
  return guard([&] {
    const auto &[id, keys] = required(key, "key").file;
    OutputFile file(requiredPath(path, "path"));
    writePublicKey(file, id, keys);
    file.commit();
  });
}

void lutc_public_key_free(lutc_public_key *key) { delete key; }
