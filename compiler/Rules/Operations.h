// From a lut operation to the jobs that compute it.
#pragma once

#include "compiler/Rules/Arithmetic.h"
#include "dialect/Lut/Lut.h"

namespace lutc {

/// The lower bound, if this is a maximum with a constant whose only user is a minimum with another.
/// That user then applies both bounds at once.
std::optional<BigInt> floorOfClamp(mlir::Operation *op);

/// How many low bits of an operand decide the low `bits` of its user's result.
unsigned bitsNeededOf(mlir::OpOperand &operand, unsigned bits);

/// Whether the operation leaves carries for its user to propagate, or a wide value to read.
bool leavesWorkPending(mlir::Operation *op);

/// Whether it reads a table of public values. Of its operands, only the index is then lowered.
bool isPublicPick(mlir::Operation *op);

/// How its first two operands make its value, if a sum could take those in its place. The sum may
/// also count the bits of the value.
std::optional<lut::Binary> kindOfFactors(mlir::Operation *op);

/// Whether it compares the operand with a constant, and would give for a value beyond the operand's
/// range what it gives at the nearer end.
bool ignoresClamp(mlir::Operation *op, mlir::Value operand);

/// The nearest value within `bounds`. The caller has proved that to lie in `range`.
Integer lowerClamp(RuleBuilder &builder, const Integer &value, const Range &bounds,
                   const Range &range);

/// For any operation but a sum, an input and a read. With `neededBits`, the operands and the result
/// are right only modulo a power of two.
Integer lowerOperation(RuleBuilder &builder, mlir::Operation *op, llvm::ArrayRef<Integer> operands,
                       unsigned neededBits, const mlir::SymbolTable &symbols);

} // namespace lutc
