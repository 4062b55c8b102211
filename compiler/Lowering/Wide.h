// Integers that are one ciphertext each. Their sums are nearly free, and the cost is in the way in
// and the way back to digits.
#pragma once

#include "compiler/Lowering/Arithmetic.h"

namespace lutc {

/// The most bits that any secure keys can read from a wide value, and from a tensor product.
inline constexpr unsigned maxWideBits = 36, maxProductBits = 14;

/// Modulo 2^64.
inline uint64_t lowWord(const BigInt &value) {
  return sgn(value) < 0 ? -value.get_ui() : value.get_ui();
}

/// The bits that tell a range's values apart.
inline unsigned spanBits(const Range &range) { return bitLength(range.hi - range.lo); }

// Wide.cpp

/// Gives the value as it is if it is constant, or has too many bits or too much noise.
Integer toWide(CircuitBuilder &builder, const Integer &value);

/// Whether a sum's result, of `bits` bits, takes fewer rotations as a wide value. `uses` has the
/// number of operations that may share each operand's lifts.
bool isCheaperWide(const CircuitBuilder &builder, llvm::ArrayRef<Weighted> terms,
                   llvm::ArrayRef<size_t> uses, unsigned bits);

/// `weightedSum`, where some operands are wide. So is the result, if they all are and it fits.
Integer sumWithWide(CircuitBuilder &builder, llvm::ArrayRef<Weighted> terms, const BigInt &constant,
                    unsigned neededBits);

/// `multiply` by `tensor-product`, if the result has few enough bits.
std::optional<Integer> tryMultiplyWide(CircuitBuilder &builder, const Integer &a, const Integer &b,
                                       unsigned neededBits);

// Windows.cpp

/// A wide value as digits, shifted right by `amount`, which must leave it more than one value.
Integer leaveWide(CircuitBuilder &builder, const Integer &value, unsigned amount = 0);

} // namespace lutc
