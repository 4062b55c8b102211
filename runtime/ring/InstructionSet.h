#pragma once

namespace lutc {

/// If the environment has LUTC_SIMD, makes all kernels use the instruction set that it names, in
/// place of the best. Only the first call does anything. Throws an Error if this processor lacks
/// it.
void chooseInstructionSet();

} // namespace lutc
