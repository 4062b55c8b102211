#pragma once

#include "runtime/core/Lwe.h"

namespace lutc {

/// Switches a ciphertext under a binary secret to modulus 2N. Half of the mask's rounding errors go
/// into the body, which halves their variance. The body is rounded down, so a phase of p stands for
/// the interval from p/2N to (p + 1)/2N, and comparing it with an integer adds no error.
void switchModulus(std::span<uint32_t> out, LweView in, int degree, Distribution secret);

} // namespace lutc
