#pragma once

#include "compiler/Pipeline/Pipeline.h"
#include "frontend/SourceText.h"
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

  /// Optimises, plans and checks.
  CheckedPlan plan(const PlanOptions &options) const;
  CheckedPlan plan() const { return plan(request.options); }

private:
  const Request &request;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<SourceText> texts;
};

/// To the request's output: a file that appears only when whole, or standard output for `-`.
void writeOutput(const Request &request, std::string_view text);

} // namespace lutc
