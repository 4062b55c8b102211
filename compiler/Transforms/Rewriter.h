#pragma once

#include "dialect/Lut/Builder.h"

namespace lutc::lut {

/// Edits one function. Removed operations stay allocated for as long as the rewriter lives, so
/// that a pass may key its maps by address. When it ends, it erases dead code and brings the
/// publicness of values and the function's type up to date.
class Rewriter {
public:
  explicit Rewriter(mlir::func::FuncOp function);
  Rewriter(const Rewriter &) = delete;
  ~Rewriter();

  Builder &getBuilder() { return builder; }
  const mlir::SymbolTable &getSymbols() const { return builder.getSymbols(); }
  mlir::Block &getBody() { return function.front(); }
  void insertBefore(mlir::Operation *op) { opBuilder.setInsertionPoint(op); }

  /// These visit the operations that were there at the start and still are, with the builder just
  /// before each. If the visitor returns a value, it is equal to the result and replaces it.
  using Visitor = llvm::function_ref<mlir::Value(mlir::Operation *)>;
  void sweepForward(Visitor visit);
  void sweepBackward(Visitor visit);

  /// For a value that equals the result on every input, and so shares its range. Returns what
  /// took the result's place, which may be a constant.
  mlir::Value replace(mlir::Operation *op, mlir::Value equal);
  /// For a value that may differ. The caller answers for the ranges of the users.
  void replaceByDifferent(mlir::Operation *op, mlir::Value different);

  /// Removes the value's operation if it is unused, and so on for its operands.
  void removeIfUnused(mlir::Value value);
  static bool isRemoved(mlir::Operation *op) { return !op->getBlock(); }

  /// The lookup, with `map` applied to each entry. `key` identifies `map` within this pass.
  mlir::Value mapEntries(LookupOp lookup, const Range &key,
                         llvm::function_ref<BigInt(const BigInt &)> map);

private:
  void sweep(llvm::ArrayRef<mlir::Operation *> ops, Visitor visit);
  std::vector<mlir::Operation *> snapshot();
  void eraseDeadCode();

  mlir::func::FuncOp function;
  mlir::OpBuilder opBuilder;
  Builder builder;
  std::vector<mlir::Operation *> removed;
  llvm::DenseMap<std::pair<TableOp, mlir::Type>, TableOp> mappedTables;
};

/// Bounds work that is not needed for correctness, so that a pass stays linear on any program.
class Budget {
public:
  explicit Budget(size_t steps) : left(steps) {}

  void earn(size_t steps) { left += steps; }
  bool spend(size_t steps) {
    if (steps > left)
      return false;
    left -= steps;
    return true;
  }

private:
  size_t left;
};

inline bool isBit(mlir::Value value) { return rangeOf(value).lo >= 0 && rangeOf(value).hi <= 1; }

/// The amount, if this shifts right by a constant.
std::optional<unsigned> constantShiftOf(mlir::Operation *op);

/// The exponent of 2 in a number other than 0.
inline unsigned countTwos(const BigInt &value) { return mpz_scan1(value.get_mpz_t(), 0); }

} // namespace lutc::lut
