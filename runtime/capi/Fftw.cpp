#include "runtime/capi/Fftw.h"

#include "runtime/base/Error.h"
#include "runtime/ring/Ring.h"

#include <dlfcn.h>

#include <filesystem>

namespace lutc::capi {

void loadFftwPlugin() {
  Dl_info self{};
  if (!dladdr(reinterpret_cast<void *>(&loadFftwPlugin), &self))
    throw Error("cannot find the runtime's own folder, which holds the fftw back end");
  std::filesystem::path folder = std::filesystem::absolute(self.dli_fname).parent_path();
  std::filesystem::path path = folder / LUTC_FFTW_PLUGIN;
  if (!std::filesystem::exists(path))
    path = folder / "lutc" / LUTC_FFTW_PLUGIN;
  void *plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *symbol = plugin ? dlsym(plugin, "lutc_fftw_factory") : nullptr;
  if (!symbol)
    throw Error(std::string("cannot load the fftw back end: ") + dlerror());
  RingFactory factory = nullptr;
  reinterpret_cast<void (*)(RingFactory *)>(symbol)(&factory);
  registerRingBackend(RingBackend::Fftw, factory);
}

} // namespace lutc::capi
