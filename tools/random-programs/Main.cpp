// Compares the compiler's levels on generated programs, and prints each one that they disagree on.
#include "tools/random-programs/Comparison.h"

#include <CLI/CLI.hpp>

#include <iostream>

using namespace lutc;

int main(int argc, char **argv) {
  CLI::App app("Compares the interpreters, the simulator and the runtime on random programs.");
  size_t count = 5000, encryptEvery = 250;
  uint64_t seed = 1;
  unsigned operatorBits = 0;
  std::optional<int> length;
  bool isVerbose = false, isAllFlow = false, hasEarlier = false;
  std::string use;
  ComparisonOptions options{.randomMappings = 2};
  app.add_option("count", count, "How many programs to compare [5000]");
  app.add_option("--seed", seed, "The first program's seed; each has the next [1]");
  app.add_option("--operators", operatorBits, "Take every operator on types of up to so many bits")
      ->check(CLI::Range(1, 4));
  app.add_option("--use", use, "Force a technique, and count only the programs that it applies to")
      ->check(
          [](const std::string &name) { return techniqueNamed(name) ? "" : "unknown technique"; });
  app.add_option("--mappings", options.randomMappings,
                 "Random mappings for each program, besides the planner's [2]");
  app.add_option("--forced", options.forcedOptions,
                 "Random options for each program, none of which may be over 10% faster [0]");
  app.add_option("--length", length,
                 "Make programs so many times as long [1, and one in 20 with 10]")
      ->check(CLI::Range(1, 100));
  app.add_option("--encrypt-every", encryptEvery, "Run one in so many encrypted; 0 for none [250]");
  app.add_flag("--deterministic", options.plan.deterministic, "Allow only exact back ends");
  app.add_flag("--earlier-interface", hasEarlier,
               "Plan for the composable interface of the program with the next seed");
  app.add_flag("--upgrade", options.isUpgrade,
               "Rewrite each program's body, and run it on the first one's keys and ciphertexts");
  app.add_flag("--own-interface", options.replans, "Plan each again for its own interface");
  app.add_flag("--flow", isAllFlow, "Give every program structs and early exits [one in four]");
  app.add_flag("--unplanned", options.endsAtLut, "Stop at the optimised lut, which is far quicker");
  app.add_flag("--verbose", isVerbose, "Print each program before it runs");
  CLI11_PARSE(app, argc, argv);

  if (!use.empty())
    options.plan.use.insert(*techniqueNamed(use));
  std::vector<RandomProgram> operators;
  if (operatorBits > 0)
    count = (operators = operatorPrograms(operatorBits)).size();

  // The bound on seeds ends the search for programs that a technique applies to.
  size_t passed = 0, failed = 0, withZones = 0, extended = 0;
  for (size_t i = 0; passed + failed < count && i < (operators.empty() ? 100 * count : count);
       ++i) {
    options.seed = seed + i;
    auto generate = isAllFlow || options.seed % 4 == 3 ? generateFlowProgram : generateProgram;
    RandomProgram program =
        operators.empty() ? generate(options.seed, length.value_or(options.seed % 20 ? 1 : 10))
                          : operators[i];
    options.plan.composable = options.seed % 3 == 0 && !use.starts_with("input-");
    options.plan.threads = options.seed % 4 == 0 ? 16 : 1;
    options.plan.publicKey = options.seed % 7 == 2 && !use.starts_with("input-ggsw");
    if (hasEarlier)
      options.earlierSource = generateProgram(options.seed + 1).source;
    if (options.isUpgrade) {
      program = generateRewrite(options.seed, length.value_or(1), 1);
      options.earlierSource = generateRewrite(options.seed, length.value_or(1), 0).source;
    }
    options.plan.compactState = !hasEarlier && options.seed % 6 == 0;
    options.encrypted = encryptEvery > 0 && (passed + failed + 1) % encryptEvery == 0;
    if (isVerbose)
      std::cout << "seed " << options.seed << "\n"
                << options.earlierSource << program.source << '\n'
                << std::flush;
    Comparison comparison = compareLevels(program, options);
    if (comparison.fault.empty()) {
      passed += comparison.applies;
      withZones += comparison.zones > 1;
      extended += comparison.isExtended;
      continue;
    }
    ++failed;
    std::cout << "seed " << options.seed << ": " << comparison.fault << "\n"
              << options.earlierSource << program.source << '\n'
              << std::flush;
  }
  if (options.isUpgrade)
    std::cout << extended << " added keys\n";
  std::cout << withZones << " had plans with several zones\n";
  std::cout << passed << " passed, " << failed << " failed\n";
  return passed < count && (failed > 0 || operators.empty());
}
