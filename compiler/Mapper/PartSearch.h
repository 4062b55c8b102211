// Finds the best single zone, and the best rules in it, for some of a program's classes.
#pragma once

#include "compiler/Mapper/Menu.h"
#include "compiler/Mapper/PolicySearch.h"

#include <llvm/ADT/BitVector.h>

namespace lutc {

/// What all searches for one program under one set of options share.
struct Workshop {
  Workshop(const Program &program, const PlanOptions &options, Objective objective, double caution)
      : program(program), options(options), objective(objective), caution(caution), menu(options),
        lowering(program, options, menu.limits),
        parameters(options, objective, chooseHandoverKeys(options, program.signatures())) {}

  /// The objective. For time, larger keys, larger inputs and depth count a little against a plan.
  double scoreOf(double seconds, uint64_t keyBytes, size_t depth, bool hasGgswInputs) const;
  /// Kept out of that score, so that ties are broken by what a plan can change.
  double handoverSeconds(const Demand &demand) const {
    return demand.handovers * parameters.handover.secondsPerDigit;
  }

  const Program &program;
  const PlanOptions &options;
  const Objective objective;
  const double caution;
  const Menu menu;
  Lowering lowering;
  ParameterSearch parameters;
};

struct Candidate {
  Zone zone;
  /// By class.
  std::vector<Recipe> recipes;

  auto operator<=>(const Candidate &) const = default;
};

/// A candidate, as it came out on the sample.
struct Trial {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  Candidate candidate;
  /// By class.
  std::vector<RuleUsage> usage;

  /// The same for all candidates that give one circuit.
  struct Figures {
    std::string ruledOut;
    bool wasLowered = false;
    double seconds = 0, score = infinity;
    /// As in `Outcome`.
    double log2Failure = infinity;
    size_t rotations = 0;
    uint64_t keyBytes = 0;
    NoisePolicy policy;
    /// Seconds by class, and infinite for one that failed. Empty if no keys were found.
    std::vector<double> prices;
    /// Of one lookup; 0 if the keys have none.
    double lookupSeconds = 0;
  } figures;

  bool isFeasible() const { return figures.ruledOut.empty(); }
  bool beats(const Trial &other) const {
    if (!isFeasible() && !other.isFeasible())
      return figures.log2Failure < other.figures.log2Failure;
    return isFeasible() &&
           (!other.isFeasible() || figures.score < other.figures.score * (1 - 1e-9));
  }
  RuleUsage totalUsage() const;
  std::string description() const;
};

/// The seconds of each class in an outcome that has keys.
std::vector<double> pricesOf(const Outcome &outcome, const Costs &costs);

/// The search is bounded by steps, so it ends the same way everywhere.
class PartSearch {
public:
  /// If the keys exist, the zone is under `secret`.
  PartSearch(Workshop &shop, const Sample &sample, llvm::BitVector classes, int secret = 0);

  /// Prices every class in each of the menu's zones and forms, and gives each cell its cheapest.
  void probe();
  /// Improves so many of the best trials, by one exact gain after another.
  void tune(size_t starts);
  const Trial &descend(const Trial &start);
  const Trial &attempt(const Candidate &candidate);

  /// For each cell, the rules of the trial in which it was cheapest. All must have prices.
  Candidate blend(llvm::ArrayRef<const Trial *> trials) const;

  bool hasSteps() const { return steps < budget; }
  void renewBudget() { budget = steps + 6 * leastBudget; }
  /// Of equals, the first.
  const Trial &best() const { return *leader; }
  /// The best first.
  std::vector<const Trial *> ranking() const;

  /// A search may take this many steps, or those of so many trials like its first if that is more.
  size_t leastBudget = 90'000'000, budgetInTrials = 12;
  const llvm::BitVector classes;
  /// The probes that have prices, by their zone.
  std::map<Zone, std::vector<const Trial *>> priced;
  /// Those that differ, of the probes in the form of decisions.
  std::vector<const Trial *> decisionProbes;

private:
  Trial::Figures judge(const Lowered &lowered);
  std::vector<size_t> stepLimits() const;
  Candidate candidateOf(const Probe &probe) const;
  const Trial &price(const Probe &probe);
  bool isPromising(const Trial &probe, ValueForm form) const;
  bool tryRules(const Trial *&current);
  void tryOtherWidths();
  void tryEachRuleInEachZone(size_t lastStep);
  void tryDearestClasses();

  Workshop &shop;
  const Sample &sample;
  const int secret;
  bool hasSeveralCells = false;
  size_t steps = 0, budget;
  std::map<Candidate, const Trial *> known;
  std::deque<Trial> trials;
  const Trial *leader = nullptr;
  std::unordered_map<size_t, Trial::Figures> byCircuit;
  /// By class, the fewest steps that its largest site has taken.
  std::vector<size_t> leastSteps;
};

} // namespace lutc
