#pragma once

#include "runtime/ring/Ring.h"

namespace lutc {

/// Exact arithmetic modulo the product of so many primes. Every instruction set gives the same
/// words.
std::shared_ptr<const Ring> makeNttRing(int degree, int rank, int primes);

} // namespace lutc
