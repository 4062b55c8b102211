// What comparisons, minima and maxima say about sums of several values, which ranges alone forget:
// that `a - b` is not negative where `b <= a`, and that `a - min(a, b)` never is.
#pragma once

#include "dialect/Lut/Lut.h"

#include <map>

namespace lutc::lut {

/// A constant plus a few weighted atoms, which are values that are not sums, or are long ones.
struct LinearForm {
  struct Term {
    /// Values that are computed alike have one number. Terms are in its order.
    size_t atom;
    BigInt weight;
    Range range;
    /// Null for a value that is not in the IR.
    mlir::Value value;
  };

  static constexpr size_t mostTerms = 32;

  /// Adds `weight` times `other`.
  void add(const LinearForm &other, const BigInt &weight);
  Range range() const;

  llvm::SmallVector<Term, 2> terms;
  BigInt offset;
};

/// `left - right` lies in `range`.
struct Difference {
  mlir::Value left, right;
  Range range;
};

/// A stack of differences that are assumed. The operations that it has seen must stay as they are.
class Relations {
public:
  /// With `trustsNarrows`, every narrow that is met is taken to leave its operand as it is.
  explicit Relations(bool trustsNarrows) : trustsNarrows(trustsNarrows) {}

  size_t size() const { return assumed.size(); }
  void assume(const Difference &difference) { assumed.push_back({difference}); }
  /// Forgets all but the first `count`.
  void truncate(size_t count);

  LinearForm formOf(mlir::Value value) { return formOf(value, 0); }
  /// A form for a value that is not in the IR. It must be dropped before what `identity` points to.
  static LinearForm unknown(const void *identity, const Range &range) {
    return {{{~reinterpret_cast<size_t>(identity), 1, range}}};
  }

  struct Bound {
    Range range;
    /// Whether it rests on an assumption, and not only on minima and maxima.
    bool isAssumed;
  };

  /// Nothing unless it is tighter than the form's own range. With `chains` it also tries several
  /// relations together, which takes far longer.
  std::optional<Bound> bound(const LinearForm &form, bool chains = true);

private:
  struct Assumed {
    Difference difference;
    /// Of the first `indexed` only, so that a condition that no sum asks about costs nothing.
    LinearForm form;
  };

  /// An operation's name and properties, and the atoms, weights and offsets of its operands.
  using Recipe = std::tuple<const void *, const void *, std::vector<BigInt>>;

  LinearForm formOf(mlir::Value value, unsigned depth);
  LinearForm differenceOf(mlir::Value left, mlir::Value right);
  size_t atomOf(mlir::Operation *op, unsigned depth);
  std::optional<Bound> search(const LinearForm &form, unsigned steps);

  bool trustsNarrows;
  std::vector<Assumed> assumed;
  size_t indexed = 0, atomCount = 0;
  /// Of the current search: its budget, and whether some relation is about the very sum.
  unsigned triesLeft = 0;
  bool hasMatched = false;
  /// The places in `assumed` that have each atom.
  llvm::DenseMap<size_t, llvm::SmallVector<size_t, 2>> mentions;
  llvm::DenseMap<mlir::Value, LinearForm> forms;
  std::map<Recipe, size_t> atoms;
};

} // namespace lutc::lut
