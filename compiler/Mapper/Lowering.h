// Carries out a mapping: builds each zone's circuits, without touching the IR.
#pragma once

#include "compiler/Mapper/Mapping.h"
#include "compiler/Mapper/Placement.h"
#include "compiler/Mapper/Sample.h"

#include <set>

namespace lutc {

/// One zone's part of every entry point.
struct ZoneCircuits {
  Zone zone;
  std::deque<Circuit> circuits;
  std::deque<Placer> placers;
  /// Whether it has any lasting parameter or result.
  bool hasLasting = false;
  std::vector<Form> inputForms;
  /// As in `Demand`.
  size_t inputPhases = 0;
  int ckksDegree = 0;
  Gadget inputGadget;
};

struct Lowered {
  /// So many digits of a result, which come next among those of a zone's circuit.
  struct ResultDigits {
    int zone = 0;
    size_t count = 0;
  };

  std::deque<ZoneCircuits> zones;
  /// By entry point. An encoding has the zone as its secret, and none of what depends on the keys.
  std::vector<std::vector<Encoding>> parameters;
  std::vector<std::vector<ResultDigits>> results;
  /// By class: what it used, why it could not be lowered, and the most steps that one site took.
  std::vector<RuleUsage> usage;
  std::vector<std::string> failures;
  std::vector<size_t> mostSteps;
  size_t steps = 0;

  /// Empty if every class was lowered.
  std::string firstFailure() const;
};

class Lowering {
public:
  Lowering(const Program &program, const PlanOptions &options, const RuleLimits &limits)
      : program(program), options(options), limits(limits) {}

  /// A class that fails gives unknown digits, so that the others can still be priced. With
  /// `stepLimits`, so does one with a site that takes more steps than its limit.
  std::unique_ptr<Lowered> run(const Mapping &mapping, const Sample &sample,
                               llvm::ArrayRef<size_t> stepLimits = {});

private:
  class EntryRun;
  /// Entry points and their parameters, whose existing phases are too coarse for wide values.
  using Coarse = std::set<std::pair<const EntryPoint *, size_t>>;

  /// Adds to `coarse` those that it finds, in which case its result is of no use.
  std::unique_ptr<Lowered> runOnce(const Mapping &mapping, const Sample &sample,
                                   llvm::ArrayRef<size_t> stepLimits, Coarse &coarse);

  const Program &program;
  const PlanOptions &options;
  const RuleLimits &limits;
  /// By the size of the selector.
  std::map<int, SelectorFinder> finders;
};

} // namespace lutc
