// `lutc run`, in its three modes.
#include "compiler/Codegen/Codegen.h"
#include "compiler/Interpreter/LutInterpreter.h"
#include "compiler/Simulator/Simulator.h"
#include "runtime/app/App.h"
#include "runtime/app/Progress.h"
#include "runtime/base/CoreDumps.h"
#include "runtime/base/Error.h"
#include "runtime/base/Parallel.h"
#include "runtime/exec/Devices.h"
#include "runtime/io/data/Format.h"
#include "tools/lutc/Compilation.h"

#include <iostream>
#include <random>

namespace lutc {

/// Prints each row's result, for the modes that have no keys.
static Stats runEach(const Signature &signature, RowStream &rows,
                     llvm::function_ref<std::optional<Leaves>(const Row &)> run) {
  Stopwatch watch;
  for (size_t i = 0; i < rows.size(); ++i) {
    std::optional<Leaves> result = run(rows.at(i));
    if (!result)
      throw Error(llvm::formatv("row {0}: noise put the simulated result outside its type", i + 1));
    std::cout << formatValue(signature.result, *result) << '\n';
  }
  if (!std::cout.flush())
    throw Error("cannot write the results");
  return {.rows = rows.size(), .threads = 1, .evalSeconds = watch.seconds()};
}

void runCommand(const Request &request) {
  forbidCoreDumps();
  Compilation compilation(request);
  mlir::func::FuncOp function = compilation.entry();
  Signature signature = lut::signatureOf(function);
  RowStream rows(signature, request.rows);
  StatsFile statsFile(request.stats, request.writing);
  PlanOptions options = request.options;
  if (request.mode == "encrypted")
    requireDevice(options.device());
  if (options.device() == Device::Cpu) {
    options.threads = request.threads > 0 ? request.threads : threadCount();
    if (request.plannedRows == 0)
      options.rows = std::clamp<size_t>(rows.size(), 1, keySwitchPassSize * options.threads);
  }

  Stats stats;
  if (request.mode == "clear") {
    // Not optimised, so that this mode is a check on everything after the front end.
    LutInterpreter interpreter(function);
    const DebugLines &debugLines = compilation.debugLines();
    stats = runEach(signature, rows, [&](const Row &row) {
      Leaves results = interpreter.run(row);
      std::cerr << debugLines.format(results);
      return results;
    });
  } else if (CheckedPlan checked = compilation.plan(options); request.mode == "simulate") {
    Simulator simulator(checked.analysis.entries[compilation.entryIndex()].function,
                        std::random_device()());
    stats = runEach(signature, rows, [&](const Row &row) {
      DecodedValue result = simulator.run(row);
      return result.inRange ? std::optional(result.leaves) : std::nullopt;
    });
    stats.blindRotations = rows.size() * simulator.rotationCount();
  } else {
    checked.plan.digits = nullptr;
    lowerToLlvm(*checked.tfhe, options);
    JitProgram jit(*checked.tfhe);
    stats = runEncrypted(jit.program(), signature.name, rows, {request.threads}, std::cout);
  }
  statsFile.write(stats);
}

} // namespace lutc
