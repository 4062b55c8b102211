// The GPU that liblutc-cuda.so drives, and its memory. Every fault is thrown as an `Error`.
#pragma once

#include "runtime/kernels/Driver.h"

#include <memory>
#include <span>
#include <string>

namespace lutc::gpu {

class Gpu {
public:
  /// Loads the library and opens the GPU, the first time that it succeeds.
  static const Gpu &get();
  static void check(Failure failure);

  size_t freeBytes() const;

  Driver &driver;
  GpuFacts facts;

private:
  Gpu();

  /// The process that opened it.
  int opener;
};

class Allocation {
public:
  Allocation() = default;
  /// `purpose` says in an error what there was no room for.
  Allocation(size_t bytes, Side side, const char *purpose);

  template <class T = Word>
  T *data() const {
    return static_cast<T *>(memory.get());
  }
  size_t size() const { return bytes; }
  /// To its start.
  void upload(std::span<const std::byte> from) const;

private:
  struct Release {
    Side side;
    void operator()(void *memory) const;
  };

  std::unique_ptr<void, Release> memory;
  size_t bytes = 0;
};

inline Address addressOf(const void *onDevice) {
  return {Space::Device, reinterpret_cast<uintptr_t>(onDevice) / sizeof(Word)};
}

} // namespace lutc::gpu
