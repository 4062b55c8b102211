#include "runtime/capi/Keys.h"

#include "runtime/app/FailureBudget.h"
#include "runtime/base/Parallel.h"
#include "runtime/capi/Handles.h"
#include "runtime/model/Chance.h"

using namespace lutc;
using namespace lutc::capi;

static void makeKeys(const Interface &agreed, int threads, lutc_secret_key **secretKey,
                     lutc_eval_key **evalKey) {
  required(secretKey, "secret_key");
  required(evalKey, "eval_key");
  if (agreed.keys.sharedSecret)
    throw UsageError("this program has a shared key, which only 'keygen_shared' makes");
  ScopedThreadCount scope(checkedThreads(threads));
  Entropy entropy;
  KeySetId id = newKeySetId(entropy);
  std::unique_ptr<lutc_secret_key> secret(
      new lutc_secret_key{agreed, {id, generateSecretKeys(agreed.keys, entropy)}});
  *evalKey = new lutc_eval_key{{id, generateEvaluationKeys(secret->file.keys, entropy)}};
  *secretKey = secret.release();
}

void lutc::capi::requireBudgetWithin(const Interface &agreed, const char *failure) {
  requireAcceptedBudget(agreed, failure ? std::optional(parseChance(failure)) : std::nullopt,
                        "set 'failure' to");
}

// NOLINTBEGIN(readability-identifier-naming): C names

lutc_status lutc_keygen(const lutc_interface *interface, int threads, lutc_secret_key **secret_key,
                        lutc_eval_key **eval_key) {
  clear(secret_key, eval_key);
  return guard([&] {
    if (required(interface, "interface").isReceived)
      requireAcceptedBudget(interface->interface, std::nullopt, "call lutc_keygen_accepting with");
    makeKeys(interface->interface, threads, secret_key, eval_key);
  });
}

lutc_status lutc_keygen_accepting(const lutc_interface *interface, const char *failure, int threads,
                                  lutc_secret_key **secret_key, lutc_eval_key **eval_key) {
  clear(secret_key, eval_key);
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    requireBudgetWithin(agreed, failure);
    makeKeys(agreed, threads, secret_key, eval_key);
  });
}

// NOLINTEND(readability-identifier-naming)

lutc_status lutc_eval_key_create(const lutc_secret_key *key, const char *failure, int threads,
                                 lutc_eval_key **out) {
  clear(out);
  return guard([&] {
    const auto &[id, secrets] = required(key, "key").file;
    required(out, "out");
    requireBudgetWithin(key->interface, failure);
    ScopedThreadCount scope(checkedThreads(threads));
    Entropy entropy;
    *out = new lutc_eval_key{{id, generateEvaluationKeys(secrets, entropy)}};
  });
}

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
  return saveKey(key, writeSecretKey, path,
                 {.isSecret = true, .mustBeNew = true, .force = force != 0});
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
  return saveKey(key, writeEvalKey, path, {});
}

lutc_status lutc_eval_key_replace(const lutc_eval_key *key, const char *path) {
  return saveKey(key, writeEvalKey, path, {.force = true});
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
  return saveKey(key, writePublicKey, path, {});
}

lutc_status lutc_public_key_replace(const lutc_public_key *key, const char *path) {
  return saveKey(key, writePublicKey, path, {.force = true});
}

void lutc_public_key_free(lutc_public_key *key) { delete key; }
