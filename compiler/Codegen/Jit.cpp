#include "compiler/Codegen/Codegen.h"
#include "compiler/Codegen/Installation.h"
#include "compiler/Codegen/MachineCode.h"
#include "compiler/Codegen/Symbols.h"
#include "runtime/base/Error.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>

namespace lutc {
namespace {

void check(llvm::Error error) {
  if (error)
    throw Error("cannot load the compiled program: " + llvm::toString(std::move(error)));
}

template <class T>
T check(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

} // namespace

JitProgram::JitProgram(mlir::ModuleOp lowered) {
  using namespace llvm::orc;
  auto object = std::make_unique<llvm::SmallVectorMemoryBuffer>(
      compileObject(lowered, WithMain::No), /*RequiresNullTerminator=*/false);
  if (needsFftw(lowered))
    loadFftw();
  // The code has no initialisers or thread-local data, which is all that a platform would add.
  jit = check(LLJITBuilder().setPlatformSetUp(setUpInactivePlatform).create());
  check(jit->getMainJITDylib().define(absoluteSymbols(
      {{jit->mangleAndIntern(runBatchSymbol),
        ExecutorSymbolDef::fromPtr(&lutc_run_batch, llvm::JITSymbolFlags::Exported)}})));
  check(jit->addObjectFile(std::move(object)));
  compiled = check(jit->lookup(programSymbol)).toPtr<const lutc_program *>();
}

JitProgram::~JitProgram() = default;

} // namespace lutc
