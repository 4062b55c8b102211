// Integers of any width as weighted digits, and the ways to cut them up.
#pragma once

#include "compiler/Circuit/CircuitBuilder.h"
#include "runtime/base/BigInt.h"

#include <limits>

namespace lutc {

/// `digit * 2^shift`.
struct Term {
  Digit digit;
  unsigned shift = 0;
};

/// A number of low bits that stands for all of them.
inline constexpr unsigned allBits = std::numeric_limits<unsigned>::max();

/// A wide node, and what bounds its noise.
struct WidePart {
  NodeId node = -1;
  /// How many times the variance of its inputs, lifts or products it has.
  double gain = 1;
  bool hasProduct = false;
  /// Whether it is a real number, of which only the two lowest bits count as a fraction.
  bool isReal = false;
};

/// The one value in `range` that is congruent to `constant` plus the terms, modulo 2^validBits. A
/// wide value has `wide` in place of terms.
///
/// Terms may overlap, so sums and constant shifts cost nothing until digits are needed. In normal
/// form they are the value's two's complement digits: the constant is 0, the first shift is 0, each
/// digit is below the next one's weight, and only the last may be negative. Digits need not be
/// equally wide.
struct Integer {
  llvm::SmallVector<Term, 4> terms;
  BigInt constant;
  Range range;
  unsigned validBits = allBits;
  bool isNormal = false;
  WidePart wide;
  /// Of the cost of converting it, the part that falls on the users in a sample.
  float share = 1;

  bool isWide() const { return wide.node >= 0; }
  static Integer fromConstant(const BigInt &value) { return {{}, value, {value, value}}; }
};

/// Nodes made in this scope convert a value, which users outside a sample may need as well.
struct ConversionScope : llvm::SaveAndRestore<float> {
  ConversionScope(CircuitBuilder &builder, const Integer &value)
      : SaveAndRestore(builder.origin.weight, builder.origin.weight * value.share) {}
};

Integer fromDigit(const CircuitBuilder &builder, Digit digit);

/// Takes digits that are in normal form, and a range that the caller has proved for their value.
Integer fromDigits(llvm::ArrayRef<Term> digits, const Range &range);

/// The same value, which the caller has proved to lie in `known`.
Integer assume(Integer value, const Range &known);

/// Bits `from` to `to - 1` of a value in normal form.
Digit field(CircuitBuilder &builder, const Integer &value, unsigned from, unsigned to);

/// A value in normal form, shifted right by `from`. The result must be small.
Digit upper(CircuitBuilder &builder, const Integer &value, unsigned from);

/// The digits of several values at one position.
struct DigitColumn {
  unsigned shift = 0;
  llvm::SmallVector<Digit, 2> digits;
};

struct Alignment {
  /// Whether a column whose digits have these ranges can be used.
  llvm::function_ref<bool(llvm::ArrayRef<Interval>)> fits;
  /// The rotations that each column will cost, which are weighed against those that split digits.
  double columnCost = 1;
  /// Digits are joined only up to this width.
  unsigned joinBits = allBits;
};

/// Cuts values in normal form at the same positions. The last column holds their signed tops.
llvm::SmallVector<DigitColumn>
align(CircuitBuilder &builder, llvm::ArrayRef<const Integer *> values, const Alignment &alignment);

/// The digits of a value in normal form, cut so that each, with 0, spans at most `maxSize` values.
llvm::SmallVector<Term> digitsOf(CircuitBuilder &builder, const Integer &value, int maxSize);

} // namespace lutc
