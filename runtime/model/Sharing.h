// Keys that no one holds. Final results lie under a secret of their own, with so little noise that
// a holder can flood it: Dahl et al., "Noah's Ark: Efficient Threshold-FHE Using Noise Flooding".
#pragma once

#include "runtime/model/Interface.h"

namespace lutc {

inline constexpr int maxHolders = 10;
/// The secret is a sum with a term for each set of holders that is one too small. Ten have at most
/// so many such sets.
inline constexpr int maxShareTerms = 252;

/// Each term's flooding is uniform from minus to plus this power of two.
inline constexpr int log2Flooding = -12;
/// How many bits larger that is than any error which it must hide.
inline constexpr int floodingSecurityBits = 40;
/// The most that all the terms' flooding can add up to.
inline constexpr double mostFlooding = double(maxShareTerms) / (1 << -log2Flooding);

/// A shared digit has no padding bit, so with this many bits its margin still exceeds that. Digits
/// that are handed over for CKKS are no wider.
inline constexpr int maxSharedDigitBits = 3;
static_assert(mostFlooding < 1.0 / (2 << maxSharedDigitBits));

inline bool isShared(const KeyParameters &keys, const Encoding &encoding) {
  return keys.sharedSecret == encoding.secret;
}

/// Whether a Gaussian error is small enough to be flooded, but for a chance of 2^-128.
bool isHiddenByFlooding(Variance error);

/// The rotation that hands digits over to the shared secret, or to that of results for CKKS. Throws
/// an `Error` unless there is just one.
const RotationParameters &handoverKey(const KeyParameters &keys);

/// What that rotation leaves in a digit.
Variance handoverNoise(const KeyParameters &keys);

} // namespace lutc
