// Arithmetic on integers in any form, as rules build on it. Each job goes to the present recipe.
#pragma once

#include "compiler/Rules/RuleBuilder.h"

namespace lutc {

/// `--use` of any of these forces the rules that pack tables.
inline constexpr TechniqueSet packingTechniques{Technique::PackTrace, Technique::PackBaseAware,
                                                Technique::MultiValueUnfolded,
                                                Technique::MultiValueGgsw};

// Add/

/// With `neededBits`, the result is only congruent to the sum modulo 2^neededBits, and must go
/// through `lowBits`. In return, operands' pending wraps cost nothing.
Integer weightedSum(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms,
                    const BigInt &constant = 0, unsigned neededBits = allBits);
Integer subtract(RuleBuilder &builder, const Integer &a, const Integer &b);
Integer shiftLeft(RuleBuilder &builder, const Integer &value, unsigned amount);

/// The value in `range` that is congruent to `value` modulo 2^bits. There must be exactly one.
Integer lowBits(RuleBuilder &builder, Integer value, unsigned bits, const Range &range);

// Convert/

Integer normalize(RuleBuilder &builder, const Integer &value);
/// Rounds down. Digits that are shifted away only pass on their carries.
Integer shiftRight(RuleBuilder &builder, const Integer &value, unsigned amount);

/// The carries out of columns whose sums are each below twice their base, given in turn, at
/// logarithmic depth. `widths` are the columns' bits.
llvm::SmallVector<Digit> lookAheadCarries(RuleBuilder &builder, llvm::ArrayRef<Digit> sums,
                                          llvm::ArrayRef<unsigned> widths);

// Compare/

Digit isNegative(RuleBuilder &builder, const Integer &value);

inline Digit less(RuleBuilder &builder, const Integer &a, const Integer &b) {
  return builder.run<Job::Compare>(Relation::Less, a, b);
}

inline Digit equal(RuleBuilder &builder, const Integer &a, const Integer &b) {
  return builder.run<Job::Compare>(Relation::Equal, a, b);
}

// Select/

inline Integer select(RuleBuilder &builder, Digit condition, const Integer &ifTrue,
                      const Integer &ifFalse) {
  if (condition.isConstant())
    return condition.offset ? ifTrue : ifFalse;
  return builder.run<Job::Select>(condition, ifTrue, ifFalse);
}

/// Unless it packs them, the digits must leave half of a selector for the condition.
Digit selectDigit(RuleBuilder &builder, Digit condition, Digit ifTrue, Digit ifFalse, bool packs);
/// `kind` is Min or Max.
Integer extreme(RuleBuilder &builder, lut::Binary kind, const Integer &a, const Integer &b);

// Multiply/

/// A square has one object as both factors.
Integer multiply(RuleBuilder &builder, const Integer &a, const Integer &b, unsigned neededBits);
/// `kind` is Div, FloorDiv or Rem.
Integer divide(RuleBuilder &builder, lut::Binary kind, const Integer &a, const Integer &b);
Integer wrap(RuleBuilder &builder, const Integer &value, const Range &target);

// Bitwise/

/// `kind` is Shl or Shr.
Integer shift(RuleBuilder &builder, lut::Binary kind, const Integer &value, const Integer &amount);
Integer popcount(RuleBuilder &builder, const Integer &value);

// Table/

Integer pick(RuleBuilder &builder, const Integer &index, llvm::ArrayRef<Integer> entries);

using IntegerFunction = llvm::function_ref<BigInt(llvm::ArrayRef<BigInt>)>;

/// Any function of values so small that one selector holds them; nothing for larger ones.
std::optional<Integer> tryTabulate(RuleBuilder &builder, llvm::ArrayRef<Integer> operands,
                                   const Range &range, IntegerFunction function);

/// Any function of values that follow from one small tally, as further tables of that tally.
std::optional<Integer> tryOverTally(RuleBuilder &builder, llvm::ArrayRef<Integer> operands,
                                    const Range &range, IntegerFunction function);

// Input/

/// Takes a constant too.
Integer publicValue(RuleBuilder &builder, mlir::Value value);
/// If the value is a run of bits of one public value, few enough for a slot.
std::optional<PublicField> asPublicField(const RuleBuilder &builder, const Integer &value);

/// Whether all its digits are known in the clear.
inline bool isPublic(const RuleBuilder &builder, const Integer &value) {
  return !value.isWide() && llvm::all_of(value.terms, [&](const Term &term) {
    return term.digit.isConstant() || builder.isPublicBit(term.digit);
  });
}

} // namespace lutc
