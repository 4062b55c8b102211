// Integers that are one ciphertext each. Their sums are nearly free, and the cost is in the way in
// and the way back to digits.
#pragma once

#include "compiler/Rules/Arithmetic.h"

namespace lutc {

/// The most bits that any secure keys can read from a wide value, and from a tensor product.
inline constexpr unsigned maxWideBits = 36, maxProductBits = 14;

/// `--use` of any of these keeps values wide wherever they can be.
inline constexpr TechniqueSet wideTechniques{Technique::TensorProduct, Technique::Slice,
                                             Technique::HomFloor,      Technique::HomFloorAlt,
                                             Technique::HomSign,       Technique::DigitDecomp};

/// Modulo 2^64.
inline uint64_t lowWord(const BigInt &value) {
  return sgn(value) < 0 ? -value.get_ui() : value.get_ui();
}

/// The bits that tell a range's values apart.
inline unsigned spanBits(const Range &range) { return bitLength(range.hi - range.lo); }

// Add/WideSum.cpp

/// Gives the value as it is if it is constant, or has too many bits or too much noise.
Integer toWide(RuleBuilder &builder, const Integer &value);

/// Whether `toWide` takes no rotation.
bool liftsFreely(const RuleBuilder &builder, const Integer &value);

/// Whether any secure keys can read the low `neededBits` of a wide value.
bool fitsWide(const Range &range, unsigned neededBits, const WidePart &part);

/// `weightedSum`, where some operands are wide. So is the result, if they all are and it fits.
Integer sumWithWide(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms, const BigInt &constant,
                    unsigned neededBits);

// Add/WideProducts.cpp

/// The most bits of a sum of tensor products, and of a sum of limbs times known ones.
struct LimbLimits {
  unsigned tensor, scaled;
};
inline constexpr LimbLimits wideLimbs{maxProductBits, 28}, narrowLimbs{11, 20};

/// `weightedSum` of terms that have factors or large weights, as wide sums of products of limbs.
std::optional<Integer> sumOfProducts(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms,
                                     const BigInt &constant, unsigned neededBits,
                                     LimbLimits limits);

// Convert/Windows.cpp

/// A wide value as digits, shifted right by `amount`, which must leave it more than one value.
Integer leaveWide(RuleBuilder &builder, const Integer &value, unsigned amount = 0);

/// The digits of a wide input that need not be a whole number, plus a constant, modulo 2^bits. It
/// is rounded to an integer within `ckksRounding`.
Integer roundWide(RuleBuilder &builder, NodeId input, const BigInt &constant, unsigned bits);

} // namespace lutc
