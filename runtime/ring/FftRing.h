#pragma once

#include "runtime/ring/Ring.h"

namespace lutc {

/// The `fft` back end, on the best instruction set that this processor has.
std::shared_ptr<const Ring> makeFftRing(int degree, int rank);

} // namespace lutc
