// Exact operations on polynomials over the torus, modulo X^N + 1.
#pragma once

#include "runtime/model/Parameters.h"

#include <span>

namespace lutc {

/// Multiplies each polynomial of `in` by X^exponent, where the exponent is taken modulo 2N. `out`
/// must not overlap `in`.
inline void multiplyByMonomial(std::span<Torus> out, std::span<const Torus> in, size_t degree,
                               size_t exponent) {
  size_t shift = exponent % degree;
  Torus flip = exponent & degree ? ~Torus{0} : 0;
  for (size_t start = 0; start < in.size(); start += degree) {
    const Torus *from = &in[start];
    Torus *to = &out[start];
    for (size_t j = 0; j < shift; ++j)
      to[j] = flip - (from[j + degree - shift] ^ flip);
    for (size_t j = shift; j < degree; ++j)
      to[j] = (from[j - shift] ^ flip) - flip;
  }
}

} // namespace lutc
