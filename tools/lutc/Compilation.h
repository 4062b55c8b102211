#pragma once

#include "compiler/Pipeline/Pipeline.h"
#include "frontend/Frontend.h"
#include "tools/lutc/Commands.h"

namespace lutc {

/// The program that a request names, read and checked.
class Compilation {
public:
  explicit Compilation(const Request &request);

  mlir::ModuleOp lut() const { return *module; }
  llvm::ArrayRef<SourceText> sources() const { return texts; }
  /// The position of the requested entry point: `--entry`, or `main`, or the only one.
  size_t entryIndex() const;
  mlir::func::FuncOp entry() const;

  /// What `dbg` prints in the requested entry point. Only for `--mode clear`.
  const DebugLines &debugLines() const { return clearRun.debugLines.at(entry().getName().str()); }

  /// Optimises, plans and checks.
  CheckedPlan plan(const PlanOptions &options) const;
  CheckedPlan plan() const { return plan(request.options); }

private:
  const Request &request;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<SourceText> texts;
  ClearRun clearRun;
};

/// To the request's output: a file that appears only when whole, or standard output for `-`.
void writeOutput(const Request &request, std::string_view text);

} // namespace lutc
