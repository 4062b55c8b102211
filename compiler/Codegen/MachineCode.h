#pragma once

#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/BuiltinOps.h>

namespace lutc {

enum class WithMain { No, Yes };

/// A lowered module as an object file for a generic processor of the host's kind. Its `main`, if it
/// has one, hands the program to `lutc_main`.
llvm::SmallVector<char, 0> compileObject(mlir::ModuleOp lowered, WithMain withMain);

/// The same, with a function of no arguments named `accessor` that returns the program.
llvm::SmallVector<char, 0> compileLibraryObject(mlir::ModuleOp lowered, llvm::StringRef accessor);

bool needsFftw(mlir::ModuleOp lowered);

} // namespace lutc
