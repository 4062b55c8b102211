#pragma once

#include "runtime/core/Lwe.h"
#include "runtime/ring/Ring.h"

namespace lutc {

struct Tap {
  /// From 0 to N - 1.
  int64_t position = 0;
  int64_t weight = 1;
};

/// Makes an LWE ciphertext (kN + 1 words) of the weighted sum of coefficients of a GLWE ciphertext
/// ((k + 1)N words), under the same secret.
void extract(LweRef out, GlweView in, std::span<const Tap> taps);

/// The reverse: a GLWE ciphertext with the phase in coefficient 0, and junk in the others.
void embed(GlweRef out, LweView in);

} // namespace lutc
