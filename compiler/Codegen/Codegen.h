// From tfhe IR to machine code.
#pragma once

#include "compiler/Codegen/Schedule.h"
#include "runtime/abi/lutc.h"
#include "runtime/io/files/OutputFile.h"
#include "runtime/model/Interface.h"

#include <mlir/Pass/Pass.h>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace lutc {

/// `tfhe-to-llvm`, on a module: replaces all of it with the LLVM dialect's definition of
/// `lutc_compiled_program`, a `lutc_program` with these `lutc_program_flag`s.
std::unique_ptr<mlir::Pass> createTfheToLlvmPass(const ScheduleOptions &options = {},
                                                 uint32_t flags = 0);
void registerTfheToLlvmPass();

// The exits take a module that the pass has lowered, and throw an `Error` if they fail.

void printLlvmIr(mlir::ModuleOp lowered, llvm::raw_ostream &out);

/// Links a native program that holds the runtime.
void buildExecutable(mlir::ModuleOp lowered, const std::string &path,
                     OutputFile::Options options = {});

/// Links `libNAME.so` for the C API of runtime/capi/runtime.h, and writes `NAME.h` beside it.
/// `interface` is the module's.
void buildSharedLibrary(mlir::ModuleOp lowered, const Interface &interface, const std::string &path,
                        OutputFile::Options options = {});
/// Throws an `Error` if the path gives no C name, or if its header would replace someone's own.
void checkLibraryPath(const std::string &path);

/// The program, compiled into this process. It does not refer to the module.
class JitProgram {
public:
  explicit JitProgram(mlir::ModuleOp lowered);
  ~JitProgram();

  const lutc_program &program() const { return *compiled; }

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
  const lutc_program *compiled = nullptr;
};

} // namespace lutc
