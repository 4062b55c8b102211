#include "frontend/Session.h"

#include "frontend/Elaborator/RealMath.h"
#include "frontend/Syntax/Reader.h"

#include <llvm/Support/thread.h>

namespace lutc::frontend {

constexpr std::string_view libraryText =
#include "frontend/Library.inc"
    ;

void withLargeStack(llvm::function_ref<void()> work) {
  // Enough even for a sanitizer's larger frames.
  constexpr unsigned stackBytes = 128 << 20;
  llvm::thread(std::optional(stackBytes), work).join();
}

void Session::elaborate(mlir::ModuleOp module, ElaborationOptions options) {
  ast::Program library;
  options.readLibrary = [&]() -> const ast::Program & {
    return library = readProgram("<library>", std::string(libraryText), sources, diagnostics, {});
  };
  Context evaluation(sources, diagnostics, limits);
  evaluation.isCancelled = isCancelled;
  std::optional<Watch> watch;
  options.watch = focus ? &watch.emplace(*focus) : nullptr;
  Elaborator elaborator(evaluation, module, std::move(options));
  auto keepSighting = [&] { sighting = watch ? watch->summarize() : std::nullopt; };
  try {
    elaborator.elaborate(program);
  } catch (const Stop &) {
    keepSighting();
    throw;
  }
  keepSighting();
  dataFiles = elaborator.dataFiles();
  assert(!diagnostics.all().empty() || evaluation.failureCount() == 0);
}

bool Session::attempt(const std::string &name, llvm::function_ref<void()> work) {
  bool isWhole = false;
  withLargeStack([&] {
    try {
      work();
      isWhole = true;
    } catch (const Stop &) {
      isWhole = false;
    } catch (const std::bad_alloc &) {
      out << name << ":1:1: error: there is not enough memory to compile this program\n";
    }
    releaseMathCaches();
  });
  return isWhole;
}

bool Session::read(const std::string &name, const std::string &text) {
  return attempt(name, [&] {
    program = readProgram(name, text, sources, diagnostics, limits);
    ownFiles = sources.all().size();
  });
}

mlir::OwningOpRef<mlir::ModuleOp> Session::run(mlir::MLIRContext &context, const std::string &name,
                                               const std::string &text,
                                               ElaborationOptions options) {
  context.loadDialect<lut::LutDialect, mlir::func::FuncDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::FileLineColLoc::get(&context, name, 1, 1));
  bool isWhole = read(name, text) && attempt(name, [&] { elaborate(*module, std::move(options)); });
  return isWhole && !diagnostics.hasErrors() ? std::move(module) : nullptr;
}

} // namespace lutc::frontend
