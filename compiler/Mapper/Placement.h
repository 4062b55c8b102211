// Decides which lookups share a rotation and where refreshes go, for one bound on noise.
#pragma once

#include "compiler/Circuit/Circuit.h"
#include "compiler/Circuit/Zone.h"
#include "compiler/Keys/Demand.h"
#include "compiler/Keys/Options.h"
#include "compiler/Mapper/WideScales.h"

namespace lutc {

/// Variances are in units of one rotation's output.
struct NoisePolicy {
  /// A value is refreshed rather than let a sum pass this. It guides and does not promise: the
  /// parameters are fitted to the noise that results.
  double cap = 0;
  /// Only for a zone with lasting values.
  std::optional<InterfaceNoise> interface;
  bool limitsResults = true;
  /// Lookups that fit this many boxes use the cheaper keys of narrow lookups; 0 for none.
  int narrowBoxes = 0;
  /// Whether to scale by multi-value extract.
  bool spreads = false;
  /// What one CMUX may add, if its bit is one tap of a rotation.
  double cmuxNoise = 8;
  /// What lifts, or products, may add to a window.
  double liftNoise = 64;
};

struct Step {
  enum class Kind : char {
    Linear,
    Lookup,
    Pick,
    Refresh,
    RefreshResult,
    Bits,
    Read,
    Tally,
    Choice,
    Wide,
    Export,
    Import
  };

  Kind kind = Kind::Linear;
  /// Direct, ManyLut or MultiValue, for a lookup or a refresh.
  Technique method = Technique::Direct;
  bool isFullDomain = false, isNarrow = false;
  /// For a pick: whether it shares work with others on its selector.
  bool isShared = false;
  /// The nodes that it gives values; for RefreshResult, the position of the result.
  llvm::SmallVector<int, 2> nodes;
  /// For a sum: the terms that are scaled by multi-value extract.
  llvm::SmallVector<int, 0> spread;
  /// For a lift: its variance is 4^-quietness.
  int quietness = 0;
};

struct Placement {
  std::vector<Step> steps;
  /// A node's value is held times its factor, which its table absorbed from all its users' weights.
  std::vector<int> factors;
  const WideScales *scales = nullptr;
  Demand demand;
  /// The same work, by depth and by the class that pays for it.
  std::vector<BatchWork> batches, byClass;
  TechniqueCounts techniques;
  /// Of the digits that last.
  std::vector<InterfaceNoise> resultNoise;
  size_t refreshes = 0, bootstrappedBits = 0;
  /// The work that it took to find, in the planner's steps.
  size_t effort = 0;
};

/// What every placement of one circuit needs to know.
class Placer {
public:
  Placer(const Circuit &circuit, const Zone &zone, const PlanOptions &options, size_t classCount);

  Placement place(const NoisePolicy &policy) const;
  /// Circuits that differ only in nodes that nothing needs have the same.
  llvm::hash_code fingerprint() const;
  /// Sets the flag of each class that pays for a node that is needed.
  void markOwners(std::vector<bool> &classes) const;
  const WideScales &wideScales() const { return *scales; }
  /// As they would be if all wide inputs had phases of at least so many bits.
  WideScales wideScalesWith(int inputBits) const;

private:
  friend class Placing;

  struct Usage {
    int count = 0;
    /// The greatest common divisor of its users' weights.
    int divisor = 0;
    /// Its largest weight as a result, or 0.
    int resultScale = 0;
    int largestWeight = 0;
    /// For a lookup or a bit: its variance if it is read by multi-value.
    float sharedNoise = 0;
    /// The next lookup or bit on the same selector, pick in the same rotation, or entry of one
    /// read.
    NodeId next = -1;
    bool isFirst = true, isFullDomain = false, isLastingResult = false;
    /// Whether it may carry the error of a tensor product, or of a product with a monomial.
    bool hasProduct = false;
    /// As a selector: the rotations of encrypted tables by it.
    int pickRotations = 0;
  };

  void findUses();
  void findGroups();
  void findProducts();
  bool sharesWork(const Node &pick) const;

  const Circuit &circuit;
  const Zone &zone;
  const PlanOptions &options;
  size_t classCount;
  std::vector<Usage> usage;
  std::vector<NodeId> live;
  std::optional<WideScales> scales;
};

} // namespace lutc
