// The middle of a rotation, which is all that differs between its kinds.
#pragma once

#include "runtime/bootstrap/Rotation.h"

namespace lutc {

/// The first so many accumulators of the scratch memory, each with its selector's exponents.
struct Pass {
  /// Of the mask alone.
  std::span<uint32_t> exponentsOf(size_t index) const {
    return std::span(scratch.exponents).subspan(index * lweWords(key.from), key.from.dimension());
  }

  size_t count;
  const RotationKey &key;
  RotationScratch &scratch;
  const Ring &ring = *key.ggsws.ring;
};

/// Each multiplies every accumulator by X to the product of its exponents with the secret.
void turnByCmuxes(const Pass &pass);
void turnUnfolded(const Pass &pass);
void turnByAutomorphisms(const Pass &pass);

/// Sizes what `turnByAutomorphisms` needs.
void planWalks(RotationScratch &scratch, const RotationKey &key);

} // namespace lutc
