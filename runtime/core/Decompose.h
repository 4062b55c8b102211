#pragma once

#include "runtime/core/Lwe.h"

namespace lutc {

/// Writes the digits of an LWE ciphertext's mask, word by word from the top level down, and returns
/// the body. Under a binary secret that is less half of the mask's rounding errors, which is what
/// they come to on average, and so halves the variance that they add.
template <class Word>
Torus decompose(Word *digits, LweView in, Gadget gadget,
                Distribution secret = Distribution::Binary) {
  Torus centring = secret == Distribution::Binary;
  Torus body = in.back();
  for (Torus rest : in.first(in.size() - 1)) {
    for (int level = 1; level <= gadget.levels; ++level) {
      // Rounding from the top down gives digits from -B/2 to B/2 with a mean of zero.
      int shift = 64 - level * gadget.baseLog;
      int64_t digit = (int64_t(rest) >> shift) + int64_t((rest << 1 >> shift) & 1);
      rest -= Torus(digit) << shift;
      *digits++ = Word(digit);
    }
    body -= centring * (int64_t(rest) >> 1);
  }
  return body;
}

} // namespace lutc
