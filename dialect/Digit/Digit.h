// The digit dialect. Digit.td gives its rationale and the meaning of each operation.
#pragma once

#include "runtime/model/Interface.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "dialect/Digit/DigitDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/Digit/DigitTypes.h.inc"
#define GET_OP_CLASSES
#include "dialect/Digit/DigitOps.h.inc"

namespace lutc::digit {

inline ValueType typeOf(mlir::Value value) { return llvm::cast<ValueType>(value.getType()); }

void setInterface(mlir::ModuleOp module, const Interface &interface);
/// Throws `Error` if the module has none.
Interface interfaceOf(mlir::ModuleOp module);

} // namespace lutc::digit
