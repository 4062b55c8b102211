#include "compiler/Codegen/Codegen.h"
#include "compiler/Codegen/Installation.h"
#include "compiler/Codegen/Linker.h"
#include "compiler/Codegen/MachineCode.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc {

void buildExecutable(mlir::ModuleOp lowered, const std::string &path, OutputFile::Options options) {
  std::vector<std::string> arguments{"-Wl,--start-group"};
  std::string needs = "the development files of OpenSSL, ICU, Highway and GMP";
  if (needsFftw(lowered)) {
    arguments.insert(arguments.end(), {findRuntimeLibrary(LUTC_FFTW_ARCHIVE), "-lfftw3"});
    needs += ", and of FFTW";
  }
  for (llvm::StringRef archive : llvm::split(LUTC_RUNTIME_ARCHIVES, ' '))
    arguments.push_back(findRuntimeLibrary(archive.str()));
  // Static where a library's version varies between systems. Highway has no static library.
  arguments.insert(arguments.end(),
                   {"-Wl,--end-group", "-l:libcrypto.a", LUTC_ICU_OPTION,
                    findRuntimeLibrary(LUTC_ICU_DATA_ARCHIVE), "-lhwy", "-lgmp", "-ldl", "-pthread",
                    "-static-libstdc++", "-static-libgcc", "-Wl,--gc-sections", "-s"});
  linkObject(compileObject(lowered, WithMain::Yes), arguments, path, options, needs);
}

} // namespace lutc
