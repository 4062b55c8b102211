// The configurations that the planner's search visits.
#pragma once

#include "compiler/Lowering/Configuration.h"
#include "compiler/Planner/Options.h"

#include <mlir/IR/BuiltinOps.h>

namespace lutc {

/// Knows which choices the options leave open, and which can matter to the program.
class Candidates {
public:
  /// Throws `Error` if the options contradict each other.
  Candidates(mlir::ModuleOp program, const PlanOptions &options);

  /// One for each pair of selector and digit widths, the likeliest to win first.
  std::vector<Configuration> seeds() const;
  /// Those that differ from `from` in one choice, or in two that pay only together.
  std::vector<Configuration> neighbours(const Configuration &from) const;

private:
  /// Overrides the choices that the options force.
  Configuration constrained(Configuration configuration) const;
  void constrainCmuxes(Configuration &configuration) const;
  void constrainWide(Configuration &configuration) const;
  std::vector<Configuration> cmuxSeeds() const;
  std::vector<Configuration> wideSeeds() const;
  std::vector<Configuration> limbSeeds() const;
  std::vector<Configuration> seedsFor(const Interface &existing) const;
  bool forcesPacking() const;
  bool forcesWide() const;

  const PlanOptions &options;
  bool hasBitwise = false, hasTables = false, hasPicks = false, hasChoices = false;
  bool hasProducts = false;
  /// Whether any sum has enough terms, or any product few enough bits, to gain from wide values.
  bool hasLongSums = false, hasShortProducts = false;
  /// Whether any product is long enough to gain from tables; and of all products, the pairs of
  /// bits.
  bool hasLongProducts = false;
  size_t pairsOfBits = 0;
  /// The most entries that any lookup, and any read in a parameter, can reach.
  size_t largestTable = 0, largestRead = 0;
};

/// For a reader: the widths, and the choices that are not the usual ones.
std::string describe(const Configuration &configuration);

} // namespace lutc
