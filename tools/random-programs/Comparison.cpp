#include "tools/random-programs/Comparison.h"

#include "compiler/Codegen/Codegen.h"
#include "compiler/Interpreter/DigitInterpreter.h"
#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Pipeline/Pipeline.h"
#include "compiler/Simulator/Simulator.h"
#include "frontend/Frontend.h"
#include "runtime/app/App.h"
#include "runtime/app/Codec.h"
#include "runtime/app/Session.h"
#include "runtime/base/Error.h"
#include "runtime/io/data/Format.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Generations.h"

#include <random>
#include <sstream>

namespace lutc {
namespace {

using mlir::func::FuncOp;

/// Real keys are slow, so only the first rows are run under them.
constexpr size_t encryptedRows = 2;
constexpr double mostForcedGain = 1.1, negligibleSeconds = 1e-4;

FuncOp mainOf(mlir::ModuleOp module) { return module.lookupSymbol<FuncOp>("main"); }

Zone randomZone(std::mt19937_64 &random) {
  auto upTo = [&](int most) { return int(random() % most) + 1; };
  auto oneIn = [&](int count) { return random() % count == 0; };
  Zone zone{.selectorBits = oneIn(2) ? 4 : upTo(5)};
  zone.digitBits = upTo(zone.selectorBits);
  zone.bitsPerBootstrap = upTo(std::min(zone.selectorBits, 3));
  zone.multiValue = !oneIn(3);
  zone.fullDomain = FullDomain(oneIn(4) ? upTo(4) : 0);
  zone.sharedPicks = SharedPicks(oneIn(8) ? upTo(2) : 0);
  return zone;
}

/// Half have several zones, between which values cross at every turn.
Mapping randomMapping(std::mt19937_64 &random, const Program &program, const Menu &menu) {
  auto oneIn = [&](int count) { return random() % count == 0; };
  Mapping mapping;
  std::generate_n(std::back_inserter(mapping.zones), oneIn(2) ? 1 : 2 + random() % 2,
                  [&] { return randomZone(random); });
  std::array hasForm{true, oneIn(2), oneIn(2), oneIn(3)};
  for (const OperationClass &own : program.classes) {
    Choice &choice = mapping.choices.emplace_back(own.secret ? 0 : random() % mapping.zones.size(),
                                                  menu.recipeFor(ValueForm::Digits));
    for (size_t job = 0; job < jobCount; ++job) {
      llvm::ArrayRef<RuleId> rules = menu.choicesFor(Job(job));
      if (RuleId rule = rules[random() % rules.size()]; hasForm[size_t(ruleOf(rule).form)])
        choice.recipe.set(rule);
    }
  }
  return mapping;
}

/// Returns the option as it is typed. Those that only trade the inputs' size for time are left out.
std::string forceOption(std::mt19937_64 &random, PlanOptions &options) {
  if (random() % 8 == 0 && !std::exchange(options.composable, true))
    return "--composable";
  if (random() % 3 == 0)
    return "--digit-bits " + std::to_string(*(options.digitBits = 1 + random() % 5));
  auto choices = llvm::filter_to_vector(
      allTechniques(), [](const TechniqueInfo &info) { return !info.name.starts_with("input-g"); });
  const TechniqueInfo &info = choices[random() % choices.size()];
  bool avoids = random() % 3 == 0;
  (avoids ? options.avoid : options.use).insert(info.technique);
  return (avoids ? "--avoid " : "--use ") + std::string(info.name);
}

double secondsOf(const Plan &plan) { return plan.alternatives.front().seconds; }

class Comparer {
public:
  Comparer(const RandomProgram &program, ComparisonOptions options)
      : program(program), options(std::move(options)) {}

  /// What is running, for the message of a fault.
  std::string stage = "the front end";
  size_t zones = 0;
  bool isExtended = false;

  /// Whether the options apply to the program.
  bool run() {
    mlir::OwningOpRef<mlir::ModuleOp> module = compile(program.source);
    signature = lut::signatureOf(mainOf(*module));
    expectRight("the lut interpreter", LutInterpreter(mainOf(*module)));
    if (!program.printed.empty())
      expectDebugLinesRight();
    stage = "the optimiser";
    optimizeLut(*module);
    expectRight("the optimised lut", LutInterpreter(mainOf(*module)));
    if (options.endsAtLut)
      return true;

    if (options.isUpgrade) {
      compareUpgrade(*module);
      return true;
    }
    if (!options.earlierSource.empty())
      adoptEarlierInterface();
    stage = "the planner";
    std::optional<Plan> chosen = options.plan.use.empty() ? planProgram(*module, options.plan)
                                                          : tryPlanProgram(*module, options.plan);
    if (!chosen)
      return false;
    zones = chosen->zones.size();
    std::mt19937_64 random(options.seed);
    for (unsigned i = 0; i < options.forcedOptions; ++i)
      expectNoFaster(*module, *chosen, random);
    Interface interface = compareBelow(std::move(*chosen), options.encrypted);

    for (unsigned i = 0; i < options.randomMappings; ++i) {
      stage = "planning with random mapping " + std::to_string(i + 1);
      auto mappingOf = [&](const Program &classes) {
        return randomMapping(random, classes, Menu(options.plan));
      };
      if (std::optional<Plan> plan = planWith(*module, options.plan, mappingOf))
        compareBelow(std::move(*plan), false);
    }
    if (options.replans) {
      stage = "planning for its own interface";
      adoptInterface(options.plan, std::move(interface));
      compareBelow(planProgram(*module, options.plan), false);
    }
    return true;
  }

private:
  struct SimulatedLeaves {
    Simulator &simulator;
    Leaves run(const Row &row) const { return simulator.run(row).leaves; }
  };

  mlir::OwningOpRef<mlir::ModuleOp> compile(const std::string &source,
                                            ClearRun *clearRun = nullptr) {
    std::string diagnostics;
    llvm::raw_string_ostream stream(diagnostics);
    mlir::OwningOpRef<mlir::ModuleOp> module =
        compileText(context, source, "random.lut", stream, {}, nullptr, clearRun);
    if (!module)
      throw Error(diagnostics);
    return module;
  }

  /// The interpreter checks the ranges in the IR. This checks those that hold only on some paths.
  void expectDebugLinesRight() {
    stage = "dbg";
    ClearRun clearRun;
    mlir::OwningOpRef<mlir::ModuleOp> module = compile(program.source, &clearRun);
    LutInterpreter interpreter(mainOf(*module));
    for (auto [i, row, expected] : llvm::enumerate(program.rows, program.printed)) {
      Leaves results = interpreter.run(row), printed;
      for (const DebugLine &line : clearRun.debugLines.at("main").all) {
        if (results[line.isReached] == 0)
          continue;
        const DebugLine::Piece &number = line.pieces.front();
        if (!number.range.contains(printed.emplace_back(results[number.result])))
          throw Error(llvm::formatv("row {0}: {1}{2}, outside the proved range {3}", i + 1,
                                    number.text, printed.back().get_str(), number.range.str()));
      }
      if (printed != expected)
        throw Error(llvm::formatv("row {0} printed other values than its path has:\n{1}", i + 1,
                                  clearRun.debugLines.at("main").format(results)));
    }
  }

  void expectNoFaster(mlir::ModuleOp module, const Plan &chosen, std::mt19937_64 &random) {
    PlanOptions forced = options.plan;
    stage = "planning with " + forceOption(random, forced);
    std::optional<Plan> other = tryPlanProgram(module, forced);
    if (other && secondsOf(chosen) > mostForcedGain * secondsOf(*other) + negligibleSeconds)
      throw Error(
          llvm::formatv("it takes {0:f4} s with {1}, but the default takes {2:f4} s with {3}",
                        secondsOf(*other), other->alternatives.front().description,
                        secondsOf(chosen), chosen.alternatives.front().description));
  }

  Interface earlierInterface(const PlanOptions &plan) {
    stage = "planning the earlier program";
    mlir::OwningOpRef<mlir::ModuleOp> earlier = compile(options.earlierSource);
    optimizeLut(*earlier);
    return planAndCheck(*earlier, plan).analysis.interface;
  }

  void adoptEarlierInterface() {
    Interface interface =
        earlierInterface({.composable = true, .publicKey = options.plan.publicKey});
    // Under another name, its parameters' types do not bind those of `main`.
    interface.entries.front().signature.name = "earlier";
    adoptInterface(options.plan, std::move(interface));
  }

  void compareUpgrade(mlir::ModuleOp module) {
    Interface earlier = earlierInterface(options.plan);
    options.plan.extends = true;
    adoptInterface(options.plan, earlier);
    stage = "planning an upgrade";
    CheckedPlan checked = planAndCheck(module, options.plan);
    zones = checked.plan.zones.size();
    isExtended = checked.analysis.interface.keys != earlier.keys;
    compareClear(checked);
    if (options.encrypted)
      expectPrinted(checked, [&](const lutc_program &code, std::ostream &out) {
        runOnEarlier(code, earlier, out);
      });
  }

  /// With the secret key and the ciphertexts of a client that knows only the earlier interface.
  void runOnEarlier(const lutc_program &code, const Interface &earlier, std::ostream &out) const {
    Interface interface = interfaceOf(code);
    const EntryInterface &entry = interface.entries.front(), &old = earlier.entries.front();
    Entropy entropy;
    SecretKeys oldKey = generateSecretKeys(earlier.keys, entropy);
    SecretKeys key{interface.keys, oldKey.secrets};
    std::unique_ptr<LoadedKeys> keys = loadKeys(generateEvaluationKeys(key, entropy), Device::Cpu);
    Evaluator evaluator(code, 0, *keys, 1);
    CiphertextLayout results = resultLayout(interface, entry);
    for (const Row &row : llvm::ArrayRef(program.rows).take_front(encryptedRows)) {
      Row first(row.begin(), row.begin() + std::ssize(old.parameters));
      EncryptedRow inputs = encryptRow(interface, entry, row, key, entropy);
      llvm::copy(encryptRow(earlier, old, first, oldKey, entropy).parameters,
                 inputs.parameters.begin());
      printRow(out, results, storedRow(results, evaluator.evaluate({&inputs, 1})[0]), 0, oldKey);
    }
  }

  void requireKept(const Interface &planned) const {
    const std::optional<Interface> &existing = options.plan.interface;
    if (!existing)
      return;
    bool isKept = options.plan.extends ? includesKeys(planned.keys, existing->keys)
                                       : planned.keys == existing->keys;
    if (existing->composable) {
      for (const Column &column : allColumns(planned))
        for (const Shape &type : leafTypes(column.shape))
          isKept &=
              options.isUpgrade || column.encoding.unshrunk() == lastingEncoding(*existing, type);
    }
    if (std::vector<Column> now = parameterColumns(planned.entries.front());
        options.isUpgrade || !existing->composable)
      for (const Column &column : parameterColumns(existing->entries.front()))
        isKept &= llvm::is_contained(now, column);
    if (!isKept)
      throw Error("it changed the interface");
  }

  void expectRight(const std::string &name, const auto &runner) {
    stage = name;
    for (auto [i, row, expected] : llvm::enumerate(program.rows, program.expected))
      if (Leaves leaves = runner.run(row); leaves != expected)
        throw Error(llvm::formatv("row {0} gave {1}, not {2}", i + 1,
                                  formatValue(signature.result, leaves),
                                  formatValue(signature.result, expected)));
  }

  static std::string choiceOf(const Plan &plan) {
    return " with " + plan.alternatives.front().description;
  }

  void compareClear(CheckedPlan &checked) {
    std::string with = choiceOf(checked.plan);
    requireKept(checked.analysis.interface);
    expectRight("the digit interpreter" + with, DigitInterpreter(mainOf(*checked.plan.digits)));
    Simulator simulator(mainOf(*checked.tfhe), options.seed);
    expectRight("the simulator" + with, SimulatedLeaves{simulator});
  }

  void expectPrinted(CheckedPlan &checked,
                     llvm::function_ref<void(const lutc_program &, std::ostream &)> run) {
    stage = "the encrypted run" + choiceOf(checked.plan);
    lowerToLlvm(*checked.tfhe, options.plan);
    std::ostringstream printed, expected;
    run(JitProgram(*checked.tfhe).program(), printed);
    for (const Leaves &leaves : llvm::ArrayRef(program.expected).take_front(encryptedRows))
      expected << formatValue(signature.result, leaves) << '\n';
    if (printed.str() != expected.str())
      throw Error("it gave\n" + printed.str() + "not\n" + expected.str());
  }

  Interface compareBelow(Plan plan, bool encrypted) {
    stage = "the checking pass" + choiceOf(plan);
    CheckedPlan checked = checkPlan(std::move(plan), options.plan);
    compareClear(checked);
    if (encrypted)
      expectPrinted(checked, [&](const lutc_program &code, std::ostream &out) {
        runEncrypted(code, "main", llvm::ArrayRef(program.rows).take_front(encryptedRows).vec(), {},
                     out);
      });
    return checked.analysis.interface;
  }

  const RandomProgram &program;
  ComparisonOptions options;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  Signature signature;
};

} // namespace

Comparison compareLevels(const RandomProgram &program, const ComparisonOptions &options) {
  Comparer comparer(program, options);
  try {
    bool applies = comparer.run();
    return {applies, comparer.zones, comparer.isExtended};
  } catch (const std::exception &error) {
    return {.fault = comparer.stage + ": " + error.what()};
  }
}

} // namespace lutc
