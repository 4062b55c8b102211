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

/// The same, as a rotation under `key` does it for so many interleaved tables.
inline void switchModulus(std::span<uint32_t> out, LweView in, const RotationKey &key,
                          size_t stride) {
  switchModulus(out, in, key.to.degree, key.from.distribution,
                {std::max<size_t>(stride, key.parameters.maskStep()), stride});
}

} // namespace lutc
