// Range inference. Each result holds the operation's value for all operands in the given ranges.
#pragma once

#include "dialect/Lut/Evaluate.h"

#include <optional>

namespace lutc::lut {

/// The least range that holds both.
Range hull(const Range &a, const Range &b);
std::optional<Range> intersect(const Range &a, const Range &b);

/// The values of `uN` and `iN`.
Range unsignedRange(unsigned bits);
Range signedRange(unsigned bits);

/// The least range for independent operands, except for the remainder and the bitwise operations.
/// The caller bounds the size of a left shift's result.
Range binaryRange(Binary kind, const Range &a, const Range &b);

// These give the least range.
Range addRange(const Range &a, const Range &b);
Range scaleRange(const Range &a, const BigInt &weight);
Range squareRange(const Range &a);
Range absRange(const Range &a);

Range popcountRange(const Range &a);

} // namespace lutc::lut
