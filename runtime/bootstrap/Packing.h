// Builds an encrypted table for a blind rotation out of LWE ciphertexts, with either kind of key.
#pragma once

#include "runtime/bootstrap/PackBaseAware.h"
#include "runtime/bootstrap/PackTrace.h"

#include <variant>

namespace lutc {

/// One thread's working memory for one key.
struct PackingScratch {
  explicit PackingScratch(const PackingKey &key);

  std::variant<TraceScratch, BaseAwareScratch> ofKind;
};

/// Fills `out` ((k + 1)N words) with a table of `boxes` boxes, in which box j holds entry j and the
/// boxes past the last entry hold 0. The entries are under the key's secret, and a base-aware key
/// must have been made for this many boxes.
void pack(GlweRef out, std::span<const LweView> entries, int boxes, const PackingKey &key,
          PackingScratch &scratch);

} // namespace lutc
