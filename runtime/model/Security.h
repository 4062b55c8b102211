#pragma once

#include "runtime/model/Parameters.h"

#include <optional>

namespace lutc {

/// The least log2 of sigma, as a share of the modulus, that gives 128-bit security; nothing if the
/// dimension is too small for any.
std::optional<double> secureLog2Sigma(Distribution distribution, int dimension, int log2Modulus);

bool isSecure(const SecretParameters &secret);

} // namespace lutc
