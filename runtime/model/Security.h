// The 128-bit security rule, which docs/noise.md states.
#pragma once

#include "runtime/model/Parameters.h"

#include <optional>

namespace lutc {

/// Below 3.2 integer units, noise is open to algebraic attacks that the estimates leave out.
inline constexpr double log2MinimumSigma = 1.6780719051126378;

/// New keys keep a margin against attacks that use the ring. Keys that exist cannot gain one.
enum class KeyAge { New, Existing };

/// With the least secure noise, and a bound on its norm that about one draw in a hundred exceeds;
/// nothing if it is too short to be secure.
std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus,
                                             Distribution distribution = Distribution::Binary);

bool isSecure(const SecretParameters &secret, KeyAge age = KeyAge::New);

/// Whether everything that the keys encrypt under has 128 bits of security, and flooding hides the
/// noise of any shared results.
bool hasSecureKeys(const KeyParameters &keys);

} // namespace lutc
