// How the checker tells which ciphertexts share an error.
#pragma once

#include "runtime/model/Parameters.h"

#include <initializer_list>

namespace lutc {

/// Evaluation is deterministic, so equal ciphertexts have equal errors. To see that, each
/// ciphertext is modelled by one pseudo-random word for all that is unknown about it, which sums as
/// the real words do, and by the constant that has been added.
struct Identity {
  uint64_t unknown = 0;
  Torus constant = 0;
};

inline uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

/// Odd, so that only a weight of zero cancels it.
inline uint64_t fingerprint(std::initializer_list<uint64_t> words) {
  uint64_t state = 0;
  for (uint64_t word : words)
    state = scramble(state + scramble(word + 0x9e3779b97f4a7c15));
  return state | 1;
}

} // namespace lutc
