// Runs a program at every level of the compiler, against the results that it came with.
#pragma once

#include "compiler/Keys/Options.h"
#include "tools/random-programs/Generator.h"

namespace lutc {

struct ComparisonOptions {
  PlanOptions plan;
  /// Besides the planner's choice, how many mappings drawn at random are lowered and run. They
  /// reach the rules and the crossings that seldom win.
  unsigned randomMappings = 0;
  /// How many options drawn at random must not lead to a clearly faster plan.
  unsigned forcedOptions = 0;
  uint64_t seed = 0;
  /// Whether the planner's choice also runs under real keys.
  bool encrypted = false;
  /// If not empty, the source of another program. Its composable interface is planned for, in place
  /// of new keys.
  std::string earlierSource;
  /// Whether that is instead an earlier version of this one, with the same options. Its interface
  /// is extended if it must be, and its ciphertexts are those that run.
  bool isUpgrade = false;
  /// Whether the planner's choice is also planned again for its own interface.
  bool replans = false;
  /// Whether nothing is planned, so that only the front end and the optimiser are tested.
  bool endsAtLut = false;
};

struct Comparison {
  /// False if `plan.use` names a technique that applies nowhere in the program.
  bool applies = true;
  /// Of the planner's choice.
  size_t zones = 0;
  bool isExtended = false;
  /// The first disagreement or refusal; empty if there was none.
  std::string fault;
};

/// The lut interpreter before and after optimising, the digit interpreter, and the simulator.
Comparison compareLevels(const RandomProgram &program, const ComparisonOptions &options);

} // namespace lutc
