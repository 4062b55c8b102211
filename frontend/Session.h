// One reading of a program, which keeps all that it learns for its caller to look at.
#pragma once

#include "frontend/Elaborator/Elaborator.h"

#include <mlir/IR/OwningOpRef.h>

namespace lutc::frontend {

class Session {
public:
  /// Errors and warnings are printed to `out`.
  Session(llvm::raw_ostream &out, const SourceLimits &limits)
      : limits(limits), diagnostics(sources, out), out(out) {}

  /// As if the file `name` held `text`. Gives the module if there were no errors. Call it once.
  mlir::OwningOpRef<mlir::ModuleOp> run(mlir::MLIRContext &context, const std::string &name,
                                        const std::string &text, ElaborationOptions options);

  /// Only parses, in place of a run. False if that stopped short.
  bool read(const std::string &name, const std::string &text);

  const SourceLimits limits;
  /// Set these before the run: a place for `sighting`, and a flag that makes the run give up.
  std::optional<Span> focus;
  const std::atomic<bool> *isCancelled = nullptr;

  Sources sources;
  Diagnostics diagnostics;
  ast::Program program;
  /// How many of the sources are the program and its imports, and not the library.
  size_t ownFiles = 0;
  std::vector<std::string> dataFiles;
  std::optional<Watch::Summary> sighting;

private:
  /// Whether `work` ran to its end.
  bool attempt(const std::string &name, llvm::function_ref<void()> work);
  void elaborate(mlir::ModuleOp module, ElaborationOptions options);

  llvm::raw_ostream &out;
};

/// Runs `work` on a stack that holds the deepest recursion that the limits allow.
void withLargeStack(llvm::function_ref<void()> work);

} // namespace lutc::frontend
