// Turns source text into a module of the lut dialect.
#pragma once

#include "frontend/DebugLines.h"
#include "frontend/Limits.h"
#include "frontend/SourceText.h"

#include <llvm/Support/raw_ostream.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <string>
#include <vector>

namespace lutc {

/// For a module that is only to be interpreted.
struct ClearRun {
  /// If this names a function that is no entry point, it becomes the only one.
  std::string function;
  /// Gets what `dbg` prints, for which the functions have more results than their signatures.
  DebugLinesByEntry debugLines;
};

/// Compiles the program in the file `path` into one function for each entry point, loading the
/// dialects that it needs. Prints errors and warnings to `diagnostics`, and returns null if there
/// were errors. If there were none, `texts` gets the program's file and then its imports.
mlir::OwningOpRef<mlir::ModuleOp> compileFile(mlir::MLIRContext &context, const std::string &path,
                                              llvm::raw_ostream &diagnostics,
                                              const SourceLimits &limits = {},
                                              std::vector<SourceText> *texts = nullptr,
                                              ClearRun *clearRun = nullptr);

/// Like `compileFile`, as if the file `name` held `text`.
mlir::OwningOpRef<mlir::ModuleOp>
compileText(mlir::MLIRContext &context, const std::string &text, const std::string &name,
            llvm::raw_ostream &diagnostics, const SourceLimits &limits = {},
            std::vector<SourceText> *texts = nullptr, ClearRun *clearRun = nullptr);

} // namespace lutc
