// WebAssembly has no pages to map, and no core dumps.
#include "runtime/ring/Buffer.h"

#include <cstring>
#include <new>

namespace lutc {

constexpr std::align_val_t cacheLine{64};

void *allocateSecret(size_t bytes) { return std::memset(operator new(bytes, cacheLine), 0, bytes); }

void releaseSecret(void *memory, size_t bytes) {
  wipe(memory, bytes);
  operator delete(memory, cacheLine);
}

Buffer::Buffer(size_t bytes) : memory(allocateSecret(bytes), Release{bytes, /*isSecret=*/true}) {}

Buffer Buffer::forSecret(size_t bytes) { return Buffer(bytes); }

void Buffer::Release::operator()(void *memory) const { releaseSecret(memory, bytes); }

void wipe(void *memory, size_t bytes) { explicit_bzero(memory, bytes); }

} // namespace lutc
