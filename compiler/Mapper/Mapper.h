// Chooses a zone and rules for every class of operations. docs/planner.md tells how.
#pragma once

#include "compiler/Mapper/Realization.h"

namespace lutc {

/// A plan that the search tried.
struct Alternative {
  std::string description;
  /// Empty unless it was ruled out, in which case the figures are 0.
  std::string ruledOut;
  double seconds = 0;
  size_t rotations = 0;
  uint64_t keyBytes = 0;
};

/// The best trial in which a class took other rules.
struct RunnerUp {
  RuleSet rules;
  double extraSeconds = 0;
};

class Mapper {
public:
  explicit Mapper(Workshop &shop);

  /// Nothing if the options allow no plan.
  std::optional<Realization> run();

  // These are for after `run`.

  /// By rising time, and last those that were ruled out.
  std::vector<Alternative> alternatives() const;
  std::optional<RunnerUp> runnerUpOf(int classId, const RuleSet &chosen) const;
  /// The trial that came nearest to a plan, and the reason that ruled out most.
  const Trial &nearest() const;
  std::string commonestReason() const;
  bool lackedKeys() const;

private:
  using Parts = std::vector<PartSearch *>;

  PartSearch &addSearch(llvm::BitVector classes, int secret = 0);
  std::vector<llvm::BitVector> findParts(const PartSearch &search) const;
  Parts split(const PartSearch &probed, int timesMore);
  void mergeParts(Parts &parts);
  PartSearch &corrected(PartSearch &sampled);
  void searchFromWhole();
  void searchExistingRings(llvm::ArrayRef<int> rings);
  void considerParts(Parts parts);
  void consider(const Parts &parts, llvm::ArrayRef<const Trial *> trials);

  Workshop &shop;
  const Sample sample, everything;
  /// For a program that is too large to be lowered several times.
  std::optional<Sample> larger;
  std::deque<PartSearch> searches;
  std::optional<Realization> best;
  Parts bestParts;
  /// Those that were carried out on the whole program.
  std::vector<Alternative> realized;
};

} // namespace lutc
