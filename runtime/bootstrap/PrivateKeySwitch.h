// `circuit-keyswitch`. Its callers go through Ggsw.h.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// Fills `rows` with all the rows of a GGSW ciphertext, in coefficient form. `digits` is working
/// memory, for every digit of every level's ciphertext.
void switchPrivately(std::span<Torus> rows, std::span<const LweView> levels, const GgswKey &key,
                     std::span<Torus> digits);

} // namespace lutc
