// One pass over a circuit in program order, which places rotations and tracks noise by source.
#pragma once

#include "compiler/Mapper/Placement.h"
#include "runtime/model/NoiseForm.h"

#include <llvm/ADT/DenseMap.h>

namespace lutc {

/// The noise of a table that is read from a rotation by multi-value.
NoiseForm sharedForm(NoiseSource source, llvm::ArrayRef<int> table, int boxes);
NoiseForm sharedForm(NoiseSource source, const Node &lookup, const Zone &zone, bool isFullDomain);

class Placing {
public:
  Placing(const Placer &placer, const NoisePolicy &policy);

  Placement run(llvm::ArrayRef<NodeId> live);

private:
  struct Value {
    /// For a GGSW bit: that of one CMUX by it.
    NoiseForm noise;
    double variance = 0, tail = 0;
    int depth = 0, uses = 0;
    /// Where it is one coefficient of a rotation: which, as a share of N.
    std::optional<std::pair<NoiseSource, float>> coefficient;
    /// As a selector: the source of its multi-value rotations, which all have the same error.
    NoiseSource sharedSource = 0;
    /// Likewise for its shared picks, and the batch of the last one.
    NoiseSource pickSource = 0;
    int pickDepth = -1;
    /// For a GGSW bit: its part of the rotation that made it.
    float rotations = 0;
    bool isSwitched = false, isFolded = false;
  };

  /// Counts work in its batch and for its class, as many times as its node stands for.
  struct Ledger {
    BatchWork &batch, &ofClass;
    double weight;

    void add(double BatchWork::*field, double count = 1) const {
      batch.*field += weight * count;
      ofClass.*field += weight * count;
    }
    void add(BatchWork::ByRole BatchWork::*field, KeyRole role) const {
      (batch.*field)[role] += weight;
      (ofClass.*field)[role] += weight;
    }
  };

  BatchWork &batchAt(int depth);
  Ledger ledgerAt(int depth) {
    return {batchAt(depth), result.byClass[origin.owner], origin.weight};
  }
  void place(NodeId id);
  void define(NodeId id, NoiseForm noise, int depth);
  /// Forms are large, so each goes when its last user has been placed.
  void release(llvm::ArrayRef<Digit> operands);
  double weightOf(Digit digit) const;
  double varianceOf(Digit digit) const;
  static NoiseForm coefficientForm(NoiseSource source, double position, int count = 1);
  /// Counts a rotation by the node's present value, and returns the depth of its results.
  int rotateBy(NodeId selector, const Step &step, int earliest = 0);
  bool fitsNarrow(NodeId selector) const;
  /// The noise of a refresh by the step that this adds.
  NoiseForm addRefresh(Step::Kind kind, int subject, NodeId selector, int scale, int &depth);
  bool canRefresh(Digit digit) const;
  void refresh(NodeId id);
  NoiseForm sumOf(llvm::ArrayRef<Digit> terms, Step &step);
  /// Refreshes the terms that weigh most, until the sum is under the cap or none can be helped.
  NoiseForm quietSumOf(llvm::ArrayRef<Digit> terms, Step &step, double cap);
  /// Counts the work of a sum's terms, and returns its depth.
  int countSum(llvm::ArrayRef<Digit> terms, const Step &step);
  int depthOf(llvm::ArrayRef<Digit> digits) const;
  void placeLinear(NodeId id);
  llvm::SmallVector<int, 2> membersOf(NodeId first) const;
  bool isQuietWhenShared(NodeId id) const;
  /// Divides the lookups on one selector among rotations, each placed at its first lookup.
  void divide(llvm::ArrayRef<int> lookups, bool isFullDomain);
  NoiseSource sharedSourceOf(NodeId selector);
  void countStep(const Node &node);
  void placeLookup(NodeId id);
  /// The noise of each of some digits, of which the data will choose one.
  std::vector<NoiseForm> quietEntries(llvm::ArrayRef<Digit> digits);
  static NoiseForm anyOf(const std::vector<NoiseForm> &forms);
  /// A rotation of a packed table keeps the noise of the entry that it reads.
  void placePick(NodeId id);
  void placeExport(NodeId id);
  void placeImport(NodeId id);
  void placeResult(int position, Digit digit);

  // PlacingBits.cpp
  void defineBit(NodeId id, NoiseSource source, double taps, int depth);
  /// Of a diagram on these bits, whose longest path has `variance`.
  NoiseForm diagramNoise(llvm::ArrayRef<Digit> bits, const NoiseForm &leaves, double variance);
  /// The users of a bit pay for its circuit bootstrap in equal parts.
  void chargeBits(llvm::ArrayRef<Digit> bits);
  void placeInputBit(NodeId id);
  void placePublicBit(NodeId id);
  void placeBits(NodeId id);
  void placeRead(NodeId entry);
  /// The most on any path, given that of each leaf.
  double pathVariance(DiagramView view, llvm::ArrayRef<Digit> bits,
                      llvm::function_ref<double(size_t leaf)> ofLeaf);
  void countDiagram(int depth, DiagramView view, llvm::ArrayRef<Digit> bits, size_t distances,
                    double times);
  void placeTally(NodeId entry);
  void placeChoice(NodeId id);

  // PlacingWide.cpp
  /// Of a digit whose parameter may have finer phases.
  NoiseForm freshNoise(const Node &input);
  NoiseForm wideSumOf(NodeId id, bool isLoose);
  void placeWide(NodeId id);
  void placeLift(NodeId id);

  const Placer &placer;
  const Circuit &circuit;
  const Zone &zone;
  const PlanOptions &options;
  const std::vector<Placer::Usage> &usage;
  const WideScales &scales;
  const NoisePolicy &policy;
  const int boxes;
  /// Of the node that is being placed.
  Origin origin;
  std::vector<Value> values;
  llvm::DenseMap<NodeId, Step> waiting;
  llvm::DenseMap<std::pair<NodeId, int>, double> refreshedResults;
  NoiseSource lastSource = 0;
  Placement result;
};

} // namespace lutc
