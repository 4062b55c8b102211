// Moves scalars into the IR, and knows which branches are being evaluated.
#pragma once

#include "dialect/Lut/Builder.h"
#include "frontend/Values/Value.h"

#include <map>

namespace lutc::frontend {

class Circuit : private mlir::OpBuilder::Listener {
public:
  Circuit(Values &values, mlir::ModuleOp module);

  /// Operations go to the end of `block` from now on.
  void startBlock(mlir::Block &block);

  /// The text from `name` up to the next item's name belongs to that function or constant.
  void addItem(Span name) { itemNames[name.begin] = context.sources.textOf(name); }

  /// One for each span, however many loops and calls reach it.
  mlir::Location locationOf(Span span);
  mlir::Location here() { return locationOf(context.site); }

  /// The result's range lies inside the scalar's.
  mlir::Value emit(const Value &scalar);
  /// A scalar for a value of the IR.
  Value adopt(mlir::Value value, const Type *shape, unsigned fraction);
  /// The same, for a value that lies in `range` whenever the current branches are taken.
  Value adopt(mlir::Value value, const Type *shape, unsigned fraction, const Range &range);

  /// The value, with the range that the current branches prove for it.
  Value refine(const Value &value);
  /// The same, if `condition` is `outcome` as well.
  Value refine(const Value &scalar, const Value &condition, bool outcome);

  /// A tighter range for a sum, if its terms are related by the current branches, or by `min` and
  /// `max`.
  std::optional<lut::Relations::Bound> boundOf(const Value &sum, bool chains = true);
  /// The same for `difference`, which is `a - b`, where the two may also share terms.
  std::optional<lut::Relations::Bound> boundOfDifference(const Value &difference, const Value &a,
                                                         const Value &b);

  /// Whether ranges prove that no input takes the current branches.
  bool isDead() const { return !branches.empty() && branches.back().isDead; }

  size_t depth() const { return branches.size(); }
  /// A null condition is one that failed. Nothing can be proved under it, so its branch counts as
  /// dead.
  void enterBranch(const Value &condition, bool outcome);
  /// Enters a branch that says nothing, but keeps a range from being taken to hold for every input.
  void enterSomeBranch() { enterBranch(values.boolean(true), true); }
  void leaveTo(size_t depth);

  /// A condition and its outcome, after those of the branches around it.
  struct Turn {
    Value condition;
    bool outcome;
    /// 1 more than the place of the one before it, or 0.
    size_t outer;
  };
  /// Adds the current branches that `turns` lacks, and gives 1 more than the innermost's place.
  size_t recordTurns(std::vector<Turn> &turns);

  /// The branches entered while it lives end when it does.
  class Scope {
  public:
    explicit Scope(Circuit &circuit) : circuit(circuit), depth(circuit.depth()) {}
    Scope(const Scope &) = delete;
    ~Scope() { circuit.leaveTo(depth); }

  private:
    Circuit &circuit;
    size_t depth;
  };

private:
  struct Branch {
    Value condition;
    bool outcome, isDead;
    /// The size of `relations` before it.
    size_t relations;
    /// What `recordTurns` gave for it, or 0.
    size_t turn = 0;
    /// The entries of `views` to put back at its end.
    std::vector<std::pair<const Node *, Value>> replaced;
  };

  void notifyOperationInserted(mlir::Operation *op, mlir::OpBuilder::InsertPoint) override;
  void checkSize();
  void emitSums(const Scalar &root);
  bool addForm(lut::LinearForm &form, const Value &value, const BigInt &weight,
               unsigned &visitsLeft);
  std::optional<lut::LinearForm> formOf(const Value &sum);
  Value relate(const Value &value);
  Value tighter(const Value &value, const Value &other);

  Values &values;
  Context &context;
  mlir::OpBuilder opBuilder;
  uint64_t operations = 0, operands = 0;
  std::vector<Branch> branches;
  /// The narrowed form of each root that the current branches know more about.
  llvm::DenseMap<const Node *, Value> views;
  lut::Relations relations{/*trustsNarrows=*/true};
  bool hasExtremes = false;
  std::map<uint32_t, std::string_view> itemNames{{0, ""}};
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, mlir::LocationAttr> locations;

public:
  lut::Builder builder;
};

} // namespace lutc::frontend
