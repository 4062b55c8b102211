// Points on the torus as fields of 1 to 63 bits, end to end from the lowest bit of the first word.
#pragma once

#include "runtime/model/Parameters.h"

#include <span>

namespace lutc {

/// Rounds each value to its top bits.
std::vector<uint64_t> packBits(std::span<const Torus> values, int bits);

/// `words` must hold a field for each place of `out`.
void unpackBits(std::span<Torus> out, std::span<const uint64_t> words, int bits);

} // namespace lutc
