#pragma once

#include "compiler/Lowering/Circuit.h"
#include "compiler/Lowering/Configuration.h"
#include "compiler/Lowering/Selector.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace lutc {

/// Takes the operands' values, and returns the result or `unreachable`.
using DigitFunction = llvm::function_ref<int(llvm::ArrayRef<int>)>;

/// A Bit or InputBit node, perhaps negated. With no node it is the constant `isNegated`.
struct GgswBit {
  NodeId node = -1;
  bool isNegated = false;

  bool isConstant() const { return node < 0; }
  GgswBit operator!() const { return {node, !isNegated}; }
};

/// A wide node, with a weight modulo 2^64.
struct WideTerm {
  NodeId node = -1;
  uint64_t weight = 1;
};

/// Thrown when lowering has used up the steps that it was allowed.
struct OutOfSteps {};

/// Adds nodes to a circuit, sharing equal ones and fusing what it can, so that a lowering can ask
/// for each digit in the plainest way. Asking is free: only what the results depend on is
/// evaluated.
class CircuitBuilder {
public:
  CircuitBuilder(Circuit &circuit, const Configuration &configuration, SelectorFinder &finder,
                 size_t stepLimit);

  const Configuration &configuration;
  /// What new nodes record.
  mlir::Operation *origin = nullptr;
  Role role = Role::None;

  /// `phaseBits` is as for `Node::Kind::Input`.
  Digit input(int parameter, int position, int phaseBits, Interval range);
  Digit publicBit(PublicBit bit);

  /// `known` is a range that the caller has proved for the sum.
  Digit sum(llvm::ArrayRef<Digit> terms, std::optional<Interval> known = std::nullopt);
  Digit assume(Digit digit, Interval known) { return sum({digit}, known); }

  /// `digit` times a digit for which `isPublicBit` holds.
  Digit scale(Digit digit, Digit factor);

  /// Any function of a few digits, by at most one lookup. An affine function takes none, and a
  /// function of lookups is read from their selectors where it can be.
  std::optional<Digit> tryApply(llvm::ArrayRef<Digit> operands, DigitFunction function);
  Digit apply(llvm::ArrayRef<Digit> operands, DigitFunction function);
  Digit map(Digit operand, llvm::function_ref<int(int)> function);

  /// `entries[i]` is the result when the selector is its i-th lowest value, counting every integer
  /// in its range.
  Digit pick(Digit selector, llvm::ArrayRef<Digit> entries);

  // CircuitBits.cpp

  /// One digit of a parameter in a GGSW form, as an ordinary digit that `bitOf` sees through.
  Digit inputBit(int parameter, int position);
  /// A function, to 0 or 1, of a digit with at most 2^bitsPerRotation values.
  GgswBit bitOf(Digit digit, llvm::function_ref<int(int)> function);
  /// The rotations that these bits need, beyond those that earlier reads and choices pay for.
  size_t newRotations(llvm::ArrayRef<NodeId> bits) const;

  /// Takes a diagram with at least one node.
  Digit choose(llvm::ArrayRef<NodeId> bits, llvm::ArrayRef<Digit> leaves,
               llvm::ArrayRef<int> nodes);
  /// The diagram of a digit that only chooses among constants.
  std::optional<ChoiceParts> asConstantChoice(Digit digit) const;

  /// A clear table's entries come from a read whose `parameter` is -1.
  NodeId read(llvm::ArrayRef<NodeId> bits, const digit::BitIndex &index, int parameter, int stride);
  Digit entry(NodeId read, const TableBits &table, EntryDigit part, Interval range);
  Digit entry(NodeId read, int position, Interval range);

  // CircuitWide.cpp

  NodeId wideInput(int parameter, int position, int phaseBits);
  NodeId wideSum(llvm::ArrayRef<WideTerm> terms, uint64_t constant = 0);
  NodeId product(NodeId left, NodeId right);
  /// A function of a digit as a wide value, by one rotation. It must be negacyclic if the digit has
  /// more values than a selector.
  NodeId lift(Digit selector, llvm::function_ref<int(int)> function);
  /// Appends wide terms that add up to the digit, less the constant that it returns. The digit must
  /// fit a selector, unless it lifts freely.
  int64_t addLifted(llvm::SmallVectorImpl<WideTerm> &terms, Digit digit, uint64_t weight);
  bool liftsFreely(Digit digit) const;
  /// The top of the low `bits` bits of a wide value, which the caller has proved below `size`.
  Digit window(NodeId wide, unsigned bits, bool isExact, int size);

  Interval rangeOf(Digit digit) const { return circuit.rangeOf(digit); }
  int sizeOf(Digit digit) const { return rangeOf(digit).size(); }
  int depthOf(Digit digit) const { return digit.isConstant() ? 0 : nodeOf(digit).depth; }
  bool isPublicBit(Digit digit) const { return is(digit, Node::Kind::Public); }
  /// Whether a function of this digit alone costs no further rotation.
  bool splitsFreely(Digit digit) const;
  /// Whether a function of both digits is a function of one selector.
  bool shareSelector(Digit a, Digit b) const { return sourceOf(a) == sourceOf(b); }

  /// Counts work toward the limit on the planner's search.
  void spend(size_t steps);
  size_t steps() const { return spent; }

private:
  using Cut = llvm::SmallVector<NodeId, 4>;

  const Node &nodeOf(Digit digit) const { return circuit.nodes[digit.node]; }
  bool is(Digit digit, Node::Kind kind) const {
    return !digit.isConstant() && nodeOf(digit).kind == kind;
  }
  NodeId sourceOf(Digit digit) const {
    return is(digit, Node::Kind::Lookup) ? nodeOf(digit).selector() : digit.node;
  }

  Digit add(Node::Kind kind, Interval range, llvm::ArrayRef<Digit> operands,
            llvm::ArrayRef<int> numbers = {});
  Digit lookup(NodeId selector, llvm::MutableArrayRef<int> entries);
  void fuseLookups(llvm::SmallVectorImpl<Digit> &terms, int &offset);
  /// For a table that fills the padding bit but is not negacyclic. `range` holds its entries.
  Digit lookupByPubMux(NodeId selector, llvm::ArrayRef<int> entries, Interval range);
  Digit lookupByProduct(NodeId selector, llvm::ArrayRef<int> entries, Interval range);

  llvm::SmallVector<Cut> cutsBelow(const Cut &cut) const;
  void addLeaves(NodeId node, Cut &leaves) const;
  int evaluate(Digit digit, const Cut &cut, llvm::ArrayRef<int> arguments) const;
  std::optional<TruthTable> tabulate(llvm::ArrayRef<Digit> operands, DigitFunction function,
                                     const Cut &cut);
  std::optional<Digit> asSum(const Cut &cut, const TruthTable &table);
  std::optional<Digit> asLookup(const Cut &cut, TruthTable &table, bool needsPadding);

  void addParity(Digit digit, Cut &terms, bool &isOdd, int &effort) const;
  GgswBit parityOf(Digit digit);
  NodeId rotationOf(NodeId bit) const;
  llvm::SmallVector<Digit> useBits(llvm::ArrayRef<NodeId> bits);

  NodeId addWide(Node::Kind kind, llvm::ArrayRef<NodeId> operands, llvm::ArrayRef<int> numbers);
  void fuseProducts(llvm::SmallVectorImpl<WideTerm> &terms);

  Circuit &circuit;
  SelectorFinder &finder;
  size_t spent = 0, stepLimit;
  /// By a hash of the node, with collisions moved to the next key.
  llvm::DenseMap<uint64_t, NodeId> shared;
  llvm::DenseMap<std::pair<mlir::Operation *, unsigned>, int> slots;
  llvm::DenseMap<TableBits::Identity, int> tableNumbers;
  /// The rotations of the bits that have been used, as `rotationOf` names them.
  llvm::DenseSet<NodeId> paidRotations;
};

/// Gives the nodes made in a scope a role.
class RoleScope {
public:
  RoleScope(CircuitBuilder &builder, Role role) : builder(builder), outer(builder.role) {
    builder.role = role;
  }
  RoleScope(const RoleScope &) = delete;
  RoleScope &operator=(const RoleScope &) = delete;
  ~RoleScope() { builder.role = outer; }

private:
  CircuitBuilder &builder;
  Role outer;
};

} // namespace lutc
