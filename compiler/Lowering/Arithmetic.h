// The lowering of each family of operations, one file each. Operands may be in any form.
#pragma once

#include "compiler/Lowering/Integer.h"
#include "dialect/Lut/Evaluate.h"

namespace lutc {

// Sum.cpp

struct Weighted {
  const Integer &value;
  BigInt weight;
};

/// With `neededBits`, the result is only congruent to the sum modulo 2^neededBits, and must go
/// through `lowBits`. In return, operands' pending wraps cost nothing.
Integer weightedSum(CircuitBuilder &builder, llvm::ArrayRef<Weighted> terms,
                    const BigInt &constant = 0, unsigned neededBits = allBits);
Integer subtract(CircuitBuilder &builder, const Integer &a, const Integer &b);
Integer shiftLeft(CircuitBuilder &builder, const Integer &value, unsigned amount);

/// The value in `range` that is congruent to `value` modulo 2^bits. There must be exactly one.
Integer lowBits(CircuitBuilder &builder, Integer value, unsigned bits, const Range &range);

// Carry.cpp

Integer normalize(CircuitBuilder &builder, const Integer &value);
/// Rounds down. Digits that are shifted away only pass on their carries.
Integer shiftRight(CircuitBuilder &builder, const Integer &value, unsigned amount);

// Lookahead.cpp

/// The carries out of columns whose sums are each below twice their base, given in turn, at
/// logarithmic depth. `widths` are the columns' bits.
llvm::SmallVector<Digit> lookAheadCarries(CircuitBuilder &builder, llvm::ArrayRef<Digit> sums,
                                          llvm::ArrayRef<unsigned> widths);

// Compare.cpp

Digit isNegative(CircuitBuilder &builder, const Integer &value);
Digit less(CircuitBuilder &builder, const Integer &a, const Integer &b);
Digit equal(CircuitBuilder &builder, const Integer &a, const Integer &b);

// Select.cpp

/// Unless it packs them, the digits must leave half of a selector for the condition.
Digit selectDigit(CircuitBuilder &builder, Digit condition, Digit ifTrue, Digit ifFalse);
Integer select(CircuitBuilder &builder, Digit condition, const Integer &ifTrue,
               const Integer &ifFalse);
Integer minimum(CircuitBuilder &builder, const Integer &a, const Integer &b);
Integer maximum(CircuitBuilder &builder, const Integer &a, const Integer &b);
Integer clamp(CircuitBuilder &builder, const Integer &value, const Range &range);

// Multiply.cpp

Integer multiply(CircuitBuilder &builder, const Integer &a, const Integer &b, unsigned neededBits);
Integer square(CircuitBuilder &builder, const Integer &value, unsigned neededBits);

// Divide.cpp

/// `kind` is Div, FloorDiv or Rem.
Integer divide(CircuitBuilder &builder, lut::Binary kind, const Integer &a, const Integer &b);
Integer wrap(CircuitBuilder &builder, const Integer &value, const Range &target);

// Bitwise.cpp

/// `kind` is And, Or or Xor.
Integer bitwise(CircuitBuilder &builder, lut::Binary kind, const Integer &a, const Integer &b);
/// `kind` is Shl or Shr.
Integer shift(CircuitBuilder &builder, lut::Binary kind, const Integer &value,
              const Integer &amount);
Integer popcount(CircuitBuilder &builder, const Integer &value);

// Tabulate.cpp

using IntegerFunction = llvm::function_ref<BigInt(llvm::ArrayRef<BigInt>)>;

/// Any function of values so small that one selector holds them; nothing for larger ones.
std::optional<Integer> tryTabulate(CircuitBuilder &builder, llvm::ArrayRef<Integer> operands,
                                   const Range &range, IntegerFunction function);

} // namespace lutc
