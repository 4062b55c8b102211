#include "runtime/gpu/Gpu.h"

#include "runtime/base/Error.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

/// A built executable has this: the `lib` of the lutc that built it.
extern "C" [[gnu::weak]] const char lutc_library_folder[]; // NOLINT(readability-identifier-naming)

namespace lutc::gpu {

static void *openLibrary() {
  std::string name = "liblutc-cuda.so";
  void *library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library || !lutc_library_folder)
    return library;
  // On another machine than the builder's, that folder may be a stranger's.
  std::string path = lutc_library_folder + ("/" + name);
  struct stat file{};
  bool isTrusted = stat(path.c_str(), &file) == 0 && (file.st_uid == 0 || file.st_uid == geteuid());
  return isTrusted ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
}

static Driver &loadDriver() {
  void *library = openLibrary();
  void *symbol = library ? dlsym(library, "lutc_gpu_driver") : nullptr;
  if (!symbol)
    throw Error(std::string("cannot load the CUDA back end: ") + dlerror() +
                "\nnote: it is in lutc's 'lib' folder; name that in LD_LIBRARY_PATH");
  Driver *driver = reinterpret_cast<decltype(&lutc_gpu_driver)>(symbol)(driverVersion);
  if (!driver)
    throw Error("liblutc-cuda.so is from another version of lutc than this program; build the "
                "program again");
  return *driver;
}

Gpu::Gpu() : driver(loadDriver()), opener(getpid()) {
  if (Failure failure = driver.open(facts))
    throw Error(std::string("the device 'cuda' cannot be used: ") + failure);
}

const Gpu &Gpu::get() {
  static const Gpu gpu;
  return gpu;
}

void Gpu::check(Failure failure) {
  if (!failure)
    return;
  if (getpid() != get().opener)
    throw Error("a child of 'fork' cannot use the GPU once its parent has; start the process anew, "
                "as Python's 'spawn' does");
  throw Error(std::string("the GPU failed: ") + failure);
}

size_t Gpu::freeBytes() const {
  size_t bytes = 0;
  check(driver.freeBytes(bytes));
  return bytes;
}

static std::string inMebibytes(size_t bytes) { return std::to_string(bytes >> 20) + " MiB"; }

Allocation::Allocation(size_t bytes, Side side, const char *purpose) : bytes(bytes) {
  if (bytes == 0)
    return;
  const Gpu &gpu = Gpu::get();
  void *start = nullptr;
  Gpu::check(gpu.driver.allocate(start, bytes, side));
  memory = {start, {side}};
  if (start)
    return;
  std::string need = inMebibytes(bytes + (1 << 20) - 1) + " more for " + purpose;
  throw DeviceFull(side == Side::Host
                       ? "too little main memory can be locked for the GPU: it needs " + need
                       : "the GPU has too little memory: it needs " + need + ", and has " +
                             inMebibytes(gpu.freeBytes()) + " free");
}

void Allocation::upload(std::span<const std::byte> from) const {
  if (!from.empty())
    Gpu::check(Gpu::get().driver.upload(memory.get(), from.data(), from.size()));
}

void Allocation::Release::operator()(void *memory) const {
  Gpu::get().driver.release(memory, side);
}

} // namespace lutc::gpu
