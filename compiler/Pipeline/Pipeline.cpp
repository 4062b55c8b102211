#include "compiler/Pipeline/Pipeline.h"

#include "compiler/Codegen/Codegen.h"
#include "compiler/Emit/DigitToTfhe.h"
#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Transforms/Passes.h"
#include "runtime/base/Error.h"
#include "runtime/model/Generations.h"

#include <mlir/IR/Verifier.h>

namespace lutc {

constexpr int maxRefits = 24;
constexpr double refitFactor = 1.25;
/// How many times a plan is sought again, each for a budget whose exponent is this much larger.
constexpr int maxReplans = 3;
constexpr double replanFactor = 1.5;
/// New keys cost every client an upload, so they must make a plan this much faster.
constexpr double leastExtensionGain = 1.25;

namespace {

/// A plan that the check finds to fail too often, even with other keys.
struct OverBudget : Error {
  OverBudget(const std::string &message, double log2Failure)
      : Error(message), log2Failure(log2Failure) {}

  double log2Failure;
};

} // namespace

/// A user's mistakes never get this far, so MLIR's diagnostics here are faults of the compiler.
static void expectSuccess(mlir::ModuleOp module, llvm::function_ref<mlir::LogicalResult()> stage) {
  std::string message;
  mlir::ScopedDiagnosticHandler handler(module.getContext(), [&](mlir::Diagnostic &diagnostic) {
    if (message.empty())
      message = diagnostic.str();
  });
  if (mlir::failed(stage()))
    throw Error("internal error: " + message);
}

static void runPasses(mlir::ModuleOp module, llvm::function_ref<void(mlir::PassManager &)> add) {
  mlir::PassManager passes(module.getContext());
  passes.enableVerifier(false);
  add(passes);
  expectSuccess(module, [&] { return passes.run(module); });
}

void verify(mlir::ModuleOp module) {
  expectSuccess(module, [&] { return mlir::verify(module); });
}

void optimizeLut(mlir::ModuleOp program) {
  runPasses(program, buildLutOptimization);
  verify(program);
}

/// The clients of an interface that states none may not know the field, and assume the default.
static bool statesBudget(const PlanOptions &options) {
  return !options.interface || options.interface->log2Failure ||
         options.log2Failure > defaultLog2Failure;
}

CheckedPlan checkPlan(Plan plan, const PlanOptions &options) {
  verify(*plan.digits);
  for (int refits = 0;; ++refits) {
    mlir::OwningOpRef<mlir::ModuleOp> tfhe = lowerDigitToTfhe(*plan.digits);
    if (statesBudget(options))
      tfhe::declareFailureBudget(*tfhe, options.log2Failure);
    verify(*tfhe);
    PlanAnalysis analysis = analyzePlan(*tfhe);
    std::vector<std::string> violations = findViolations(
        analysis, {options.log2Failure, options.maxKeyBytes,
                   options.interface ? countsOf(options.interface->keys) : KeyCounts()});
    if (violations.empty())
      return {std::move(plan), std::move(tfhe), std::move(analysis)};
    if (refits < maxRefits && refit(plan, options, refitFactor))
      continue;
    std::string message = "the plan did not pass its check: " + violations[0];
    for (const auto &entry : analysis.entries)
      if (entry.log2Failure > options.log2Failure)
        throw OverBudget(message, entry.log2Failure);
    throw Error(message);
  }
}

static CheckedPlan planWithinBudget(mlir::ModuleOp program, const PlanOptions &options) {
  std::optional<Plan> plan = planProgram(program, options);
  PlanOptions stricter = options;
  double nearest = 0;
  for (int replans = 0; plan; ++replans) {
    try {
      return checkPlan(std::move(*plan), options);
    } catch (const OverBudget &miss) {
      nearest = std::min(nearest, miss.log2Failure);
    }
    stricter.log2Failure *= replanFactor;
    plan = replans < maxReplans ? tryPlanProgram(program, stricter) : std::nullopt;
  }
  throw Error("no plan fails as seldom as " + formatChance(options.log2Failure) +
              "\nnote: the nearest has " + formatChance(nearest) + "; pass a larger --failure");
}

CheckedPlan planAndCheck(mlir::ModuleOp program, const PlanOptions &options) {
  if (!options.extends)
    return planWithinBudget(program, options);
  std::exception_ptr refusal;
  auto planIf = [&](llvm::function_ref<void(PlanOptions &)> change) -> std::optional<CheckedPlan> {
    try {
      PlanOptions changed = options;
      change(changed);
      return planWithinBudget(program, changed);
    } catch (const Error &) {
      refusal = std::current_exception();
      return std::nullopt;
    }
  };
  auto secondsOf = [](const CheckedPlan &checked) { return checked.plan.alternatives[0].seconds; };
  std::optional<CheckedPlan> kept = planIf(keepToKeys), added = planIf([](PlanOptions &) {});
  if (kept && (!added || secondsOf(*kept) <= leastExtensionGain * secondsOf(*added)))
    return std::move(*kept);
  if (!added)
    added = planIf([](PlanOptions &changed) { changed.keepsResults = false; });
  if (!added)
    std::rethrow_exception(refusal);
  return std::move(*added);
}

void lowerToLlvm(mlir::ModuleOp tfhe, const PlanOptions &options) {
  uint32_t flags = (options.deterministic ? LUTC_DETERMINISTIC : 0) |
                   (options.device() == Device::Cuda ? LUTC_FOR_CUDA : 0);
  runPasses(tfhe, [&](mlir::PassManager &passes) {
    passes.addPass(
        createTfheToLlvmPass(ScheduleOptions::of(options.device(), options.threads), flags));
  });
}

} // namespace lutc
