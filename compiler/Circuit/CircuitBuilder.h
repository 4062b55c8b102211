#pragma once

#include "compiler/Circuit/Circuit.h"
#include "compiler/Circuit/Selector.h"
#include "compiler/Circuit/Zone.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/SaveAndRestore.h>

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

/// A decision runs again, in place of a circuit bootstrap, if that takes at most so many nodes for
/// each of its bits.
inline constexpr size_t nodesWorthABit = 192;

/// Thrown when lowering has used up the steps that it was allowed.
struct OutOfSteps {};

/// Adds nodes to a circuit, sharing equal ones and fusing what it can, so that a lowering can ask
/// for each digit in the plainest way. Asking is free: only what the results depend on is
/// evaluated.
class CircuitBuilder {
public:
  CircuitBuilder(Circuit &circuit, const Zone &zone, SelectorFinder &finder, bool canPack);

  const Zone &zone;
  /// Whether ciphertexts may be packed into a table.
  const bool canPack;
  /// What new nodes record.
  Origin origin;
  std::optional<Technique> stepOf;
  size_t stepLimit = std::numeric_limits<size_t>::max();

  Digit input(InputPlace place, Interval range);
  Digit publicBit(mlir::Operation *value, unsigned bit);
  /// Of a digit for which `isPublicBit` holds.
  PublicField fieldOf(Digit digit) const { return circuit.slots[nodeOf(digit).slot()]; }

  /// Hands a digit to the zone that `to` builds, whose number is `toZone`, from zone `fromZone`. It
  /// must fit a selector in both.
  Digit cross(Digit digit, int fromZone, CircuitBuilder &to, int toZone);
  /// Has a digit evaluated for a user that is not being lowered.
  void keep(Digit digit);
  /// A digit that nothing is known of. It takes a rotation if it comes from another zone.
  Digit unknown(Interval range, bool isImported);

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
  Digit inputBit(int parameter, int position, bool inLevels);
  /// A function, to 0 or 1, of a digit with at most 2^bitsPerBootstrap values.
  GgswBit bitOf(Digit digit, llvm::function_ref<int(int)> function);
  /// Whether each of these digits, which have two values, has its higher one. Those that are asked
  /// for the first time share circuit bootstraps.
  llvm::SmallVector<GgswBit> bitsTogether(llvm::ArrayRef<Digit> digits);

  /// Takes a diagram with at least one node. Those on constants are shared up to an affine map.
  Digit choose(llvm::ArrayRef<NodeId> bits, llvm::ArrayRef<Digit> leaves,
               llvm::ArrayRef<int> nodes);
  /// The diagram of a digit that only chooses among constants.
  std::optional<ChoiceParts> asConstantChoice(Digit digit) const;

  /// `parameter` is as in `ReadSource`.
  NodeId read(llvm::ArrayRef<NodeId> bits, const digit::BitIndex &index, int parameter, int stride);
  Digit entry(NodeId read, const TableBits &table, EntryDigit part, Interval range);
  Digit entry(NodeId read, int position, Interval range);

  /// A copy that lasts as long as the circuit. Equal lists share one.
  llvm::ArrayRef<int32_t> keepTable(llvm::ArrayRef<int32_t> entries);

  // Decisions.cpp. A decision is a digit that a diagram chooses among constants. It can run again
  // inside a larger diagram, and then needs no circuit bootstrap.

  /// The same digit, as a constant or on a node for which `asConstantChoice` holds.
  std::optional<Digit> asDecision(Digit digit);
  Digit decisionOf(GgswBit bit);
  size_t nodesOf(Digit decision) const;
  /// These two are for one that is not constant. The leaves are its node's.
  llvm::ArrayRef<Digit> leavesOf(Digit decision) const { return nodeOf(decision).choice().leaves; }
  bool isPublicDecision(Digit decision) const {
    return llvm::all_of(nodeOf(decision).choice().bits,
                        [&](Digit bit) { return is(bit, Node::Kind::PublicBit); });
  }
  /// Any function of a few decisions, as one. The last is tested first, and so runs only once.
  Digit decide(llvm::ArrayRef<Digit> decisions, DigitFunction function);

  // Tally.cpp

  /// The sum of decisions, each counted from its lowest value. It must be below `capacity`.
  NodeId tally(llvm::ArrayRef<Digit> decisions, int capacity);
  /// The tally that a digit is an entry of, and the digit's value at each index of that.
  std::optional<std::pair<NodeId, std::vector<int>>> overTally(Digit digit);
  TallyParts partsOfTally(NodeId tally) const { return circuit.nodes[tally].tally(); }

  // CircuitWide.cpp

  NodeId wideInput(InputPlace place);
  /// These two take a field that fits a signed word.
  NodeId widePublic(PublicField field);
  NodeId wideScale(NodeId wide, PublicField factor);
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
  /// How often a tally, or a node that takes a rotation, has been asked for.
  size_t rotationsAsked() const { return asked; }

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
            llvm::ArrayRef<int> payload = {});
  int slotOf(PublicField field);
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

  /// If the digit is a decision that is cheaper to run again than to look up.
  std::optional<Digit> tryDecide(llvm::ArrayRef<Digit> operands, DigitFunction function,
                                 NodeId only);

  void addParity(Digit digit, Cut &terms, bool &isOdd, int &effort) const;
  GgswBit parityOf(Digit digit);

  NodeId addWide(Node::Kind kind, llvm::ArrayRef<NodeId> operands, llvm::ArrayRef<int> payload);
  void fuseProducts(llvm::SmallVectorImpl<WideTerm> &terms);

  Circuit &circuit;
  SelectorFinder &finder;
  size_t spent = 0, asked = 0;
  /// By a hash of the node, with collisions moved to the next key.
  llvm::DenseMap<uint64_t, NodeId> shared;
  llvm::DenseMap<PublicField::Key, int> slots;
  llvm::DenseSet<llvm::ArrayRef<int32_t>> keptTables;
  llvm::DenseMap<TableBits::Identity, int> tableNumbers;
  /// What `bitsTogether` has made of each node.
  llvm::DenseMap<NodeId, GgswBit> groupedBits;
};

/// Marks the nodes made in a scope as steps of a technique.
struct StepScope : llvm::SaveAndRestore<std::optional<Technique>> {
  StepScope(CircuitBuilder &builder, std::optional<Technique> technique)
      : SaveAndRestore(builder.stepOf, technique) {}
};

} // namespace lutc
