#include "compiler/Codegen/Installation.h"

#include "runtime/base/Error.h"
#include "runtime/ring/Ring.h"

#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace lutc {

std::string libraryFolder() {
  static int anchor;
  std::filesystem::path program = llvm::sys::fs::getMainExecutable("lutc", &anchor);
  return program.parent_path().parent_path() / "lib";
}

std::string findRuntimeLibrary(const std::string &fileName) {
  std::filesystem::path folder = libraryFolder();
  std::string path = folder / "lutc" / fileName;
  if (!llvm::sys::fs::exists(path))
    path = folder / fileName;
  if (!llvm::sys::fs::exists(path))
    throw Error("cannot find the runtime library " + fileName + " under " + folder.string() +
                "; keep lutc's 'bin' and 'lib' folders side by side");
  return path;
}

void loadFftw() {
  std::string problem;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(
      findRuntimeLibrary(LUTC_FFTW_PLUGIN).c_str(), &problem);
  void *symbol = library.getAddressOfSymbol("lutc_fftw_factory");
  if (!symbol)
    throw Error("cannot load the fftw back end: " + problem);
  RingFactory factory = nullptr;
  reinterpret_cast<void (*)(RingFactory *)>(symbol)(&factory);
  registerRingBackend(RingBackend::Fftw, factory);
}

} // namespace lutc
