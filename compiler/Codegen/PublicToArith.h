// Lowers the function that computes an entry's public slots from lut to arith.
#pragma once

#include "compiler/Codegen/LlvmBuilder.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace lutc {

/// The fields of `lutc_entry` that concern public values.
struct PublicCode {
  mlir::LLVM::LLVMFuncOp function;
  size_t slotCount = 0;
  size_t leafWords = 0;
  size_t workWords = 0;
};

/// The new functions compute in arith, and use the LLVM dialect for memory and calls. Their names
/// start with `prefix`. `symbols` holds the lut tables.
PublicCode lowerPublicFunction(LlvmBuilder &builder, mlir::func::FuncOp function,
                               const mlir::SymbolTable &symbols, const std::string &prefix);

} // namespace lutc
