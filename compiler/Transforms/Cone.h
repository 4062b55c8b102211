// Small sub-expressions, and their values for every combination of their leaves.
#pragma once

#include "dialect/Lut/Lut.h"

namespace lutc::lut {

/// The operations between one value and some earlier ones that, with constants, decide it. A narrow
/// is never among the operations, because it is not a function of its operand.
struct Cone {
  llvm::SmallVector<mlir::Value, 4> leaves;
  /// Operands before their users; the root is last.
  llvm::SmallVector<mlir::Operation *, 8> ops;
  size_t combinations = 1;

  mlir::Operation *root() const { return ops.back(); }
  size_t stepsToTabulate() const { return combinations * ops.size(); }
};

/// The root's value for each combination, with the first leaf counting fastest from the low end of
/// its range. There is none where some value leaves its range, which shows that the combination
/// never occurs.
std::vector<std::optional<BigInt>> tabulate(const Cone &cone, const mlir::SymbolTable &symbols);

/// Grows cones in a forward sweep. It keeps one for each operation, and offers the next operation
/// the cones that either stop at each operand or take in the one kept for it. This is the priority
/// cuts of Mishchenko, Cho, Chatterjee and Brayton, "Combinational and Sequential Mapping with
/// Priority Cuts", with a list of one.
class ConeFinder {
public:
  struct Limits {
    size_t combinations;
    size_t combinationsOfOneLeaf;
  };

  explicit ConeFinder(Limits limits) : limits(limits) {}

  llvm::SmallVector<Cone, 2> candidates(mlir::Operation *root) const;
  void keep(const Cone &cone) { kept[cone.root()] = cone.leaves; }
  /// The cone on the kept leaves, in the function as it is now.
  std::optional<Cone> keptFor(mlir::Operation *root) const;

private:
  using Cut = llvm::SmallVector<mlir::Value, 4>;

  std::optional<size_t> countCombinations(llvm::ArrayRef<mlir::Value> leaves) const;
  /// Drops the leaves that are functions of the others.
  void dropDecidedLeaves(Cut &cut) const;
  std::optional<Cone> collect(mlir::Operation *root, llvm::ArrayRef<mlir::Value> cut) const;

  Limits limits;
  llvm::DenseMap<mlir::Operation *, Cut> kept;
};

} // namespace lutc::lut
