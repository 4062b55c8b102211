#include "frontend/Frontend.h"

#include "frontend/Elaborator/Elaborator.h"
#include "frontend/Elaborator/RealMath.h"
#include "frontend/Syntax/Reader.h"
#include "runtime/base/Error.h"

#include <llvm/Support/thread.h>

namespace lutc {

namespace {

using namespace frontend;

/// Holds the deepest recursion that the limits allow, even with a sanitizer's larger frames.
constexpr unsigned stackBytes = 128 << 20;

/// Evaluation emits what only a dead branch or an unused variable needed.
void eraseUnused(mlir::ModuleOp module) {
  for (auto function : module.getOps<mlir::func::FuncOp>())
    for (mlir::Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
      if (op.getNumResults() > 0 && op.use_empty())
        op.erase();
  lut::eraseUnusedTables(module);
}

mlir::OwningOpRef<mlir::ModuleOp> compile(mlir::MLIRContext &context, const std::string &text,
                                          const std::string &name, llvm::raw_ostream &out,
                                          const SourceLimits &limits,
                                          std::vector<SourceText> *texts) {
  context.loadDialect<lut::LutDialect, mlir::func::FuncDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::FileLineColLoc::get(&context, name, 1, 1));
  Sources sources;
  Diagnostics diagnostics(sources, out);
  std::vector<std::string> dataFiles;
  try {
    ast::Program program = readProgram(name, text, sources, diagnostics, limits);
    if (diagnostics.hasErrors())
      return nullptr;
    Context evaluation(sources, diagnostics, limits);
    Elaborator elaborator(evaluation, *module);
    elaborator.elaborate(program);
    dataFiles = elaborator.dataFiles();
    assert(diagnostics.hasErrors() || evaluation.failureCount() == 0);
  } catch (const Stop &) {
    return nullptr;
  } catch (const std::bad_alloc &) {
    out << name << ":1:1: error: there is not enough memory to compile this program\n";
    return nullptr;
  }
  if (diagnostics.hasErrors())
    return nullptr;
  eraseUnused(*module);
  if (texts)
    for (const SourceFile &file : sources.all())
      texts->push_back({file.name, file.text, std::exchange(dataFiles, {})});
  return module;
}

} // namespace

mlir::OwningOpRef<mlir::ModuleOp> compileText(mlir::MLIRContext &context, const std::string &text,
                                              const std::string &name,
                                              llvm::raw_ostream &diagnostics,
                                              const SourceLimits &limits,
                                              std::vector<SourceText> *texts) {
  // A thread of its own gives the front end a stack of known size, whatever the caller has.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  llvm::thread(std::optional(stackBytes), [&] {
    module = compile(context, text, name, diagnostics, limits, texts);
    releaseMathCaches();
  }).join();
  return module;
}

mlir::OwningOpRef<mlir::ModuleOp> compileFile(mlir::MLIRContext &context, const std::string &path,
                                              llvm::raw_ostream &diagnostics,
                                              const SourceLimits &limits,
                                              std::vector<SourceText> *texts) {
  try {
    return compileText(context, readSource(path, limits.sourceBytes), path, diagnostics, limits,
                       texts);
  } catch (const Error &error) {
    diagnostics << "error: " << error.what() << '\n';
    return nullptr;
  }
}

} // namespace lutc
