#pragma once

#include "dialect/Lut/Lut.h"

namespace lutc {

/// Runs a function of the lut dialect in the clear. The function and its module must outlive the
/// interpreter, unchanged.
class LutInterpreter {
public:
  explicit LutInterpreter(mlir::func::FuncOp function);

  /// Throws `Error` if the row lacks a leaf that is read, or if any value leaves its range.
  Leaves run(const Row &row) const;

private:
  mlir::SymbolTable symbols;
  /// In order, ending with the return.
  std::vector<mlir::Operation *> ops;
  /// The operands of each operation in turn, as places in `ops`.
  std::vector<uint32_t> operandPlaces;
};

} // namespace lutc
