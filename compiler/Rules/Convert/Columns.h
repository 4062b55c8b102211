// What every way to propagate carries shares: the terms that are still to be added, and the digits
// that are done, from bit 0 up.
#pragma once

#include "compiler/Rules/Arithmetic.h"

namespace lutc {

class Columns {
protected:
  /// The top digit is held in an `int`, so it may start at most this far below the value's top bit.
  static constexpr unsigned maxTopBits = 16;

  /// The value's terms are yet to be pushed. Bits below `neededFrom` may come out wrong.
  Columns(RuleBuilder &builder, const Integer &value, unsigned neededFrom);

  static unsigned nextMultiple(unsigned value, unsigned step) { return (value / step + 1) * step; }

  /// Moves the digit's lowest value to the constant, and gives the rest if that matters.
  std::optional<Digit> fromZero(Digit digit, unsigned shift);
  int peekConstant(unsigned end) const;
  int takeConstant(unsigned end);
  /// Removes the terms below `end`, and returns them in units of the present position.
  llvm::SmallVector<Digit, 16> takeBelow(unsigned end);
  /// The range of everything from the present position up.
  Interval restRange() const;
  void emit(Digit digit, unsigned end);
  /// Emits some bits that no term reaches, if the present position has none.
  bool tryConstant();
  /// A term that overlaps no other and carries nothing is a digit as it stands.
  bool tryLoneTerm();

  RuleBuilder &builder;
  const Zone &zone;
  const unsigned neededFrom, bits;
  const bool isSigned;
  /// Whether the digits, terms and constant add up to the value, and not only modulo 2^bits.
  bool isExact;
  Range range;
  BigInt constant;
  /// By their shifts. Each has 0 as its lowest value.
  std::map<unsigned, llvm::SmallVector<Digit, 2>> terms;
  unsigned position = 0;
  llvm::SmallVector<Term, 4> digits;
};

} // namespace lutc
