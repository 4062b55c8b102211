// From digits to decisions. One that is small runs again wherever it is used; any other digit takes
// a circuit bootstrap, whose bits are the smallest decisions there are.
#pragma once

#include "compiler/Rules/Arithmetic.h"

namespace lutc {

/// No diagram grows far beyond this, which bounds its noise and leaves work for threads to share.
inline constexpr size_t mostNodes = 4096;

/// The digit as a decision, if it is one that is worth running so many times.
std::optional<Digit> repeatable(RuleBuilder &builder, Digit digit, size_t runs);

/// A digit with two values.
Digit decided(RuleBuilder &builder, Digit digit, size_t runs);
/// The same by a circuit bootstrap, however small it is.
Digit bootstrapped(RuleBuilder &builder, Digit digit);

/// The low `count` bits of a value in two's complement.
llvm::SmallVector<Digit> decidedBits(RuleBuilder &builder, const Integer &value, unsigned count,
                                     size_t runs);
Integer fromBits(llvm::ArrayRef<Digit> bits, const Range &range);

/// Decisions and constants that add up to the term.
llvm::SmallVector<Term> decidedTerms(RuleBuilder &builder, Term term, size_t runs);

/// The whole of a small value as one decision, if its terms are on one node.
std::optional<Digit> asOneDecision(RuleBuilder &builder, const Integer &value);

/// For a value with several users: its larger decisions will not run again in each.
void seal(RuleBuilder &builder, const Integer &value);

/// Whether a value is negative, or zero, by one diagram on its terms. Nothing if that is too large.
std::optional<Digit> decideSign(RuleBuilder &builder, Relation relation, const Integer &value);

} // namespace lutc
