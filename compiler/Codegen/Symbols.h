// The symbols that a lowered module shares with the runtime.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lutc {

inline constexpr llvm::StringLiteral programSymbol = "lutc_compiled_program";
inline constexpr llvm::StringLiteral runBatchSymbol = "lutc_run_batch";
/// Declared only if the plan uses that back end.
inline constexpr llvm::StringLiteral registerFftwSymbol = "lutc_register_fftw";

} // namespace lutc
