#pragma once

#include "dialect/Lut/Lut.h"
#include "dialect/Lut/Ranges.h"

namespace lutc::lut {

struct Term {
  mlir::Value value;
  BigInt weight;
};

/// An index below `length`, into elements that lie `stride` leaves apart.
struct Subscript {
  mlir::Value index;
  int64_t stride, length;
};

/// Emits operations at an `OpBuilder`'s insertion point, with their ranges inferred. A method may
/// return a constant or an existing value instead, and always does if the range has one value.
///
/// Constants and tables are shared, so none may be erased while the builder is in use, and nothing
/// else may add tables to the module.
class Builder {
public:
  using Value = mlir::Value;
  using Location = mlir::Location;

  Builder(mlir::OpBuilder &builder, mlir::ModuleOp module);

  /// Placed at the start of the block.
  Value constant(Location loc, const BigInt &value);
  Value input(Location loc, size_t parameter, size_t leaf, const Range &range, bool isPublic);
  /// A leaf of an encrypted parameter: `leaf` plus each stride times its index, the outermost
  /// first.
  Value read(Location loc, llvm::ArrayRef<Subscript> subscripts, size_t parameter, size_t leaf,
             const Range &range);

  /// Gathers repeated and constant terms. It does not look inside terms that are sums.
  Value sum(Location loc, llvm::ArrayRef<Term> terms, const BigInt &constant = 0);
  /// `weight * a + constant`.
  Value affine(Location loc, Value a, const BigInt &weight, const BigInt &constant) {
    return sum(loc, {Term{a, weight}}, constant);
  }
  Value logicalNot(Location loc, Value a) { return affine(loc, a, -1, 1); }

  Value binary(Location loc, Binary kind, Value a, Value b);
  Value mul(Location loc, Value a, Value b) { return binary(loc, Binary::Mul, a, b); }
  /// The caller bounds the size of the result.
  Value shl(Location loc, Value a, Value amount) { return binary(loc, Binary::Shl, a, amount); }
  Value shr(Location loc, Value a, Value amount) { return binary(loc, Binary::Shr, a, amount); }
  Value bitAnd(Location loc, Value a, Value b) { return binary(loc, Binary::And, a, b); }
  Value bitOr(Location loc, Value a, Value b) { return binary(loc, Binary::Or, a, b); }
  Value bitXor(Location loc, Value a, Value b) { return binary(loc, Binary::Xor, a, b); }
  Value less(Location loc, Value a, Value b) { return binary(loc, Binary::Less, a, b); }
  Value equal(Location loc, Value a, Value b) { return binary(loc, Binary::Equal, a, b); }
  Value max(Location loc, Value a, Value b) { return binary(loc, Binary::Max, a, b); }

  Value select(Location loc, Value condition, Value ifTrue, Value ifFalse);
  Value popcount(Location loc, Value a);
  Value wrap(Location loc, Value a, const Range &target);
  /// The result's range is inside `range`, and inside that of `a` unless the two are disjoint.
  Value narrow(Location loc, Value a, const Range &range);

  /// Takes time in proportion to the size, so keep the table for further lookups.
  TableOp table(Location loc, llvm::ArrayRef<BigInt> entries);
  Value lookup(Location loc, TableOp table, Value index);
  Value pick(Location loc, Value index, llvm::ArrayRef<Value> entries);

  /// Records that `value` lies in `range` for every input, which the caller has proved. Returns the
  /// value, or a constant if only one remains.
  Value assume(Value value, const Range &range);

  /// The same operation on other operands, with its range inferred afresh.
  Value rebuild(mlir::Operation *op, llvm::ArrayRef<Value> operands);

  const mlir::SymbolTable &getSymbols() const { return symbols; }

private:
  IntType resultType(const Range &range, mlir::ValueRange operands);
  Value foldSameOperands(Location loc, Binary kind, Value a);
  Value foldConstantRight(Location loc, Binary kind, Value a, const BigInt &b);

  mlir::OpBuilder &builder;
  mlir::ModuleOp module;
  mlir::SymbolTable symbols;
  llvm::DenseMap<std::pair<mlir::Block *, mlir::Type>, Value> constants;
  llvm::DenseMap<IntegersAttr, TableOp> tables;
  TableOp lastTable;
  size_t nextTableNumber = 0;
  /// By a table's entries and the type of an index, so that no large table is scanned twice.
  llvm::DenseMap<std::pair<IntegersAttr, mlir::Type>, Range> lookupRanges;
};

/// For a module that no `Builder` is in use on.
void eraseUnusedTables(mlir::ModuleOp module);

} // namespace lutc::lut
