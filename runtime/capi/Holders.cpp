#include "runtime/app/Holders.h"

#include "runtime/base/Parallel.h"
#include "runtime/capi/Calls.h"
#include "runtime/capi/Handles.h"
#include "runtime/capi/Keys.h"

using namespace lutc;
using namespace lutc::capi;

// NOLINTBEGIN(readability-identifier-naming): C names

struct lutc_key_share {
  KeyFile<KeyShare> file;
};

lutc_status lutc_keygen_shared(const lutc_interface *interface, int holders, int needed,
                               const char *failure, int threads, lutc_key_share **shares,
                               lutc_eval_key **eval_key, lutc_public_key **public_key) {
  clear(eval_key, public_key);
  for (int i = 0; shares && Quorum{holders, 2}.isValid() && i < holders; ++i)
    clear(&shares[i]);
  return guard([&] {
    const Interface &agreed = required(interface, "interface").interface;
    required(shares, "shares");
    required(eval_key, "eval_key");
    required(public_key, "public_key");
    requireBudgetWithin(agreed, failure);
    ScopedThreadCount scope(checkedThreads(threads));
    SharedKeys keys = generateSharedKeys(agreed, {holders, needed});
    std::vector<std::unique_ptr<lutc_key_share>> made;
    made.reserve(keys.shares.size());
    for (KeyShare &share : keys.shares)
      made.emplace_back(new lutc_key_share{{keys.id, std::move(share)}});
    std::unique_ptr<lutc_public_key> encryption(
        new lutc_public_key{agreed, {keys.id, std::move(keys.encryption)}});
    *eval_key = new lutc_eval_key{{keys.id, std::move(keys.evaluation)}};
    *public_key = encryption.release();
    for (std::unique_ptr<lutc_key_share> &share : made)
      *shares++ = share.release();
  });
}

lutc_status lutc_key_share_load(const char *path, lutc_key_share **out) {
  clear(out);
  return guard([&] {
    required(out, "out");
    *out = new lutc_key_share{readKeyShare(requiredPath(path, "path"))};
  });
}

lutc_status lutc_key_share_save(const lutc_key_share *share, const char *path, int force) {
  return saveKey(share, writeKeyShare, path,
                 {.isSecret = true, .mustBeNew = true, .force = force != 0});
}

void lutc_key_share_free(lutc_key_share *share) { delete share; }

lutc_status lutc_decrypt_part(const lutc_key_share *share, const char *path,
                              const char *output_path) {
  return guard([&] {
    writePart(requiredPath(output_path, "output_path"), required(share, "share").file, "the share",
              requiredPath(path, "path"));
  });
}

lutc_status lutc_combine(const char *path, const char *const *part_paths, size_t part_count,
                         char **text) {
  clear(text);
  return guard([&] {
    required(text, "text");
    Combination combination(requiredPath(path, "path"),
                            requiredPaths(part_paths, part_count, "part_paths"));
    std::string lines;
    for (size_t row = 0; row < combination.rowCount(); ++row)
      lines += combination.formatRow(row) + '\n';
    *text = copyForCaller(lines);
  });
}

// NOLINTEND(readability-identifier-naming)
