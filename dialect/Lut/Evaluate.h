// The meaning of the lut dialect's operations on integers.
#pragma once

#include "runtime/base/BigInt.h"

#include <optional>

namespace lutc::lut {

enum class Binary { Mul, Div, FloorDiv, Rem, Shl, Shr, And, Or, Xor, Less, Equal, Min, Max };

/// x / 0 is 0 and x % 0 is x. A shift's amount is not negative. The caller bounds the size of a
/// left shift's result.
BigInt evaluate(Binary kind, const BigInt &a, const BigInt &b);

/// For a value that is not negative.
BigInt popcount(const BigInt &value);

/// The value in `target` that is congruent to `value` modulo the target's size.
BigInt wrap(const BigInt &value, const Range &target);

/// The nearest value in `range`.
BigInt clamp(const BigInt &value, const Range &range);

/// k, if the value is 2^k.
std::optional<unsigned> exactLog2(const BigInt &value);

} // namespace lutc::lut
