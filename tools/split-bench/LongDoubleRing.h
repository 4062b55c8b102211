#pragma once

#include "runtime/ring/Ring.h"

namespace lutc {

/// What `split-fft` replaces: one limb in extended precision, over FFTW. It can only rotate, and
/// only on one thread.
std::shared_ptr<const Ring> makeLongDoubleRing(int degree, int rank);

} // namespace lutc
