#include "frontend/Frontend.h"

#include "frontend/Session.h"
#include "frontend/Syntax/Reader.h"
#include "runtime/base/Error.h"

namespace lutc {

namespace {

using namespace frontend;

/// Evaluation emits what only a dead branch or an unused variable needed.
void eraseUnused(mlir::ModuleOp module) {
  for (auto function : module.getOps<mlir::func::FuncOp>())
    for (mlir::Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
      if (op.getNumResults() > 0 && op.use_empty())
        op.erase();
  lut::eraseUnusedTables(module);
}

} // namespace

mlir::OwningOpRef<mlir::ModuleOp> compileText(mlir::MLIRContext &context, const std::string &text,
                                              const std::string &name,
                                              llvm::raw_ostream &diagnostics,
                                              const SourceLimits &limits,
                                              std::vector<SourceText> *texts, ClearRun *clearRun) {
  Session session(diagnostics, limits);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      session.run(context, name, text,
                  {.helper = clearRun ? clearRun->function : "",
                   .debugLines = clearRun ? &clearRun->debugLines : nullptr});
  if (!module)
    return nullptr;
  eraseUnused(*module);
  for (size_t i = 0; texts && i < session.ownFiles; ++i) {
    const SourceFile &file = session.sources.all()[i];
    texts->push_back({file.name, file.text, std::exchange(session.dataFiles, {})});
  }
  return module;
}

mlir::OwningOpRef<mlir::ModuleOp> compileFile(mlir::MLIRContext &context, const std::string &path,
                                              llvm::raw_ostream &diagnostics,
                                              const SourceLimits &limits,
                                              std::vector<SourceText> *texts, ClearRun *clearRun) {
  try {
    return compileText(context, readSource(path, limits.sourceBytes), path, diagnostics, limits,
                       texts, clearRun);
  } catch (const Error &error) {
    diagnostics << "error: " << error.what() << '\n';
    return nullptr;
  }
}

} // namespace lutc
