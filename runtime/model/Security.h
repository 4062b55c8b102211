#pragma once

#include "runtime/model/Parameters.h"

#include <optional>

namespace lutc {

/// Below 3.2 integer units, noise is open to algebraic attacks that the estimates leave out.
inline constexpr double log2MinimumSigma = 1.6780719051126378;

/// The least log2 of sigma, as a share of the modulus, that gives 128-bit security; nothing if the
/// dimension is too small for any.
std::optional<double> secureLog2Sigma(Distribution distribution, int dimension, int log2Modulus);

bool isSecure(const SecretParameters &secret);

} // namespace lutc
