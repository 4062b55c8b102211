#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// What the words of a switched ciphertext are multiples of: powers of two.
struct ExponentSteps {
  size_t mask = 1, body = 1;
};

/// Switches a ciphertext to modulus 2N. Under a binary secret half of the mask's rounding errors go
/// into the body, which halves their variance. The body is rounded down, so a phase of p stands for
/// the interval up to the body's next step, and comparing it with a multiple of that adds no error.
void switchModulus(std::span<uint32_t> out, LweView in, int degree, Distribution secret,
                   ExponentSteps steps = {});

/// Those of a rotation of so many interleaved tables.
inline ExponentSteps exponentSteps(const RotationParameters &rotation, size_t stride) {
  return {std::max<size_t>(stride, rotation.maskStep()), stride};
}

inline void switchModulus(std::span<uint32_t> out, LweView in, const RotationKey &key,
                          size_t stride) {
  switchModulus(out, in, key.to.degree, key.from.distribution,
                exponentSteps(key.parameters, stride));
}

} // namespace lutc
