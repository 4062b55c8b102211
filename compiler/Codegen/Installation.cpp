#include "compiler/Codegen/Installation.h"

#include "runtime/base/Error.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace lutc {

std::string findRuntimeLibrary(const std::string &fileName) {
  static int anchor;
  std::filesystem::path program = llvm::sys::fs::getMainExecutable("lutc", &anchor);
  std::string path = program.parent_path().parent_path() / "lib" / fileName;
  if (!llvm::sys::fs::exists(path))
    throw Error("cannot find the runtime library " + path +
                "; keep lutc's 'bin' and 'lib' folders side by side");
  return path;
}

} // namespace lutc
