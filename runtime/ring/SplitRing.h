#pragma once

#include "runtime/ring/Ring.h"

namespace lutc {

std::shared_ptr<const Ring> makeSplitRing(int degree, int rank, Limbs limbs);

} // namespace lutc
