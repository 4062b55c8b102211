#include "runtime/gpu/Gpu.h"

#include "runtime/base/Error.h"

#include <dlfcn.h>

namespace lutc::gpu {

static Driver &loadDriver() {
  void *library = dlopen("liblutc-cuda.so", RTLD_NOW | RTLD_LOCAL);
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

Gpu::Gpu() : driver(loadDriver()) {
  if (Failure failure = driver.open(facts))
    throw Error(std::string("the device 'cuda' cannot be used: ") + failure);
}

const Gpu &Gpu::get() {
  static const Gpu gpu;
  return gpu;
}

void Gpu::check(Failure failure) {
  if (failure)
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
  throw Error(side == Side::Host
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
