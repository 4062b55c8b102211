// The lut dialect. Lut.td gives its rationale and the meaning of each operation.
#pragma once

#include "dialect/Lut/Evaluate.h"
#include "runtime/model/Signature.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <optional>

namespace lutc {
llvm::hash_code hash_value(const Range &range);
} // namespace lutc

namespace lutc::lut {

mlir::LogicalResult verifyPublicness(mlir::Operation *op);

/// The result is public exactly when all the operands are.
template <class Op>
struct InheritsPublicness : mlir::OpTrait::TraitBase<Op, InheritsPublicness> { // NOLINT(*-crtp-*)
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) { return verifyPublicness(op); }
};

} // namespace lutc::lut

#include "dialect/Lut/LutDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/Lut/LutTypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialect/Lut/LutAttrs.h.inc"
#define GET_OP_CLASSES
#include "dialect/Lut/LutOps.h.inc"

namespace lutc::lut {

/// On each entry point: its `Signature`, as JSON.
inline constexpr llvm::StringLiteral signatureAttrName = "lut.signature";
/// On a function that computes the public slots of an entry point: that entry point's symbol.
inline constexpr llvm::StringLiteral publicOfAttrName = "lut.public_of";

/// Throws `Error` if the attribute is missing or malformed.
Signature signatureOf(mlir::func::FuncOp function);

/// The reference lives as long as the context.
inline const Range &rangeOf(mlir::Value value) {
  return mlir::cast<IntType>(value.getType()).getRange();
}

inline bool isPublic(mlir::Value value) { return mlir::cast<IntType>(value.getType()).isPublic(); }

/// The value, if its range holds only one.
inline std::optional<BigInt> constantOf(mlir::Value value) {
  const Range &range = rangeOf(value);
  return range.isSingle() ? std::optional(range.lo) : std::nullopt;
}

/// Which of the two-operand operations this is, if any.
std::optional<Binary> binaryKindOf(mlir::Operation *op);

inline TableOp tableOf(LookupOp lookup, const mlir::SymbolTable &symbols) {
  return symbols.lookup<TableOp>(lookup.getTableAttr().getAttr());
}

inline bool readsParameter(mlir::Operation *op) { return mlir::isa<InputOp, ReadOp>(op); }

/// The result of any operation but an input or a read, given its operands' values. These must lie
/// in the operands' ranges. A narrow clamps.
BigInt evaluate(mlir::Operation *op, llvm::ArrayRef<const BigInt *> operands,
                const mlir::SymbolTable &symbols);

} // namespace lutc::lut
