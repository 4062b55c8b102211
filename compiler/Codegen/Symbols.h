// The symbols that a lowered module shares with the runtime.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lutc {

inline constexpr llvm::StringLiteral programSymbol = "lutc_compiled_program";
inline constexpr llvm::StringLiteral runBatchSymbol = "lutc_run_batch";
/// Where an executable looks last for the CUDA back end.
inline constexpr llvm::StringLiteral libraryFolderSymbol = "lutc_library_folder";
/// Declared only if the plan uses that back end.
inline constexpr llvm::StringLiteral registerFftwSymbol = "lutc_register_fftw";

} // namespace lutc
