#pragma once

#include "compiler/Lowering/CircuitBuilder.h"
#include "dialect/Lut/Lut.h"

namespace lutc {

/// Lowers one entry point to digits, as often as the planner asks and without touching its IR.
class FunctionLowering {
public:
  FunctionLowering(mlir::func::FuncOp function, const mlir::SymbolTable &symbols);

  /// Throws `Unfit` or `OutOfSteps`.
  void lower(CircuitBuilder &builder, Circuit &circuit) const;

  /// Of a parameter, apart from what depends on the keys.
  Encoding encodingOf(size_t parameter, const Configuration &configuration) const;

  mlir::func::FuncOp function;
  const Signature signature;

private:
  class Run;

  const mlir::SymbolTable &symbols;
  /// How many low bits of a value its users read, where that is not all of them.
  llvm::DenseMap<mlir::Value, unsigned> neededBits;
  /// The parameters that are read at an index, and those that a sum or a product reads.
  llvm::DenseSet<size_t> tables, summed;
};

} // namespace lutc
