// What the parsers of the dialect's attribute and operations share.
#pragma once

#include "runtime/base/BigInt.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/OpImplementation.h>

namespace lutc::lut {

inline mlir::ParseResult parseBigInt(mlir::AsmParser &parser, BigInt &value) {
  llvm::APInt parsed;
  if (parser.parseInteger(parsed))
    return mlir::failure();
  value = BigInt(llvm::toString(parsed, 10, /*Signed=*/true), 10);
  return mlir::success();
}

} // namespace lutc::lut
