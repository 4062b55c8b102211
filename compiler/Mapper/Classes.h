// A program's operations, sorted into classes that are so alike that one choice serves them all.
#pragma once

#include "compiler/Keys/Options.h"
#include "compiler/Rules/Cone/Cones.h"
#include "compiler/Rules/Rule.h"

#include <deque>

namespace lutc {

/// An operation on encrypted values.
struct Site {
  mlir::Operation *op = nullptr;
  int classId = 0;
  /// How many low bits of its value its users read.
  unsigned neededBits = allBits;
  /// Whether nothing needs it once cones are read by CMUXes.
  bool isInsideCone = false;

  mlir::Value value() const { return op->getResult(0); }
  /// Whether those bits say less than the whole value.
  bool isTruncated() const;
  /// About the work of lowering it, with so many of its operands.
  size_t size(size_t operands = std::numeric_limits<size_t>::max()) const;
};

/// Leaves of a result that have one encoding: all of it, or a member of a tuple.
struct ResultPart {
  const Shape &shape;
  size_t firstLeaf = 0;
  int classId = 0;
  bool isLasting = false, isHandedOver = false;
};

struct EntryPoint {
  explicit EntryPoint(mlir::func::FuncOp function);

  const Site *siteOf(mlir::Value value) const;
  /// The thresholds that a selector of this size can read.
  const ConeCover &thresholdsFor(int selectorSize) const { return thresholds[selectorSize > 4]; }
  std::array<const ConeCover *, 3> covers() const {
    return {&cmuxCones, &thresholds[0], &thresholds[1]};
  }

  mlir::func::FuncOp function;
  const Signature signature;
  /// In program order.
  std::vector<Site> sites;
  llvm::DenseMap<mlir::Operation *, int> positions;
  std::vector<ParameterUse> parameterUses;
  /// A parameter's inputs and reads are all of its class.
  std::vector<int> parameterClasses;
  std::vector<ResultPart> results;
  ConeCover cmuxCones;
  std::array<ConeCover, 2> thresholds;
  llvm::DenseSet<mlir::Value> coneLeaves;
};

struct OperationClass {
  size_t count = 0;
  /// The bits of all its values.
  double bits = 0;
  /// The classes of their users.
  llvm::SmallVector<int, 2> users;
  /// Classes whose costs cannot be told apart have one cell, as a sum and the cast that carries it.
  int cell = 0;
  /// A port stands for parameters or results that must have one encoding.
  bool isPort = false;
  /// Whether a sum or a product reads its values.
  bool isSummed = false;
  /// As for its sites.
  bool isInsideCone = false;
  /// The ring secret of a port whose ciphertexts exist already.
  std::optional<int> secret;
  /// That of a result which existing clients expect there.
  std::optional<int> formerSecret;
};

/// The module must outlive it.
class Program {
public:
  Program(mlir::ModuleOp module, const PlanOptions &options);

  std::vector<Signature> signatures() const;

  mlir::ModuleOp module;
  const mlir::SymbolTable symbols;
  std::deque<EntryPoint> entries;
  std::vector<OperationClass> classes;
  /// Cells are numbered as they first occur.
  int cellCount = 0;
  /// Of all its sites.
  size_t size = 0;

private:
  void addPorts(const PlanOptions &options);
  void findCells();
};

} // namespace lutc
