// Loops run on the one thread that a worker has: threads would need headers that few pages send.
#include "runtime/base/Parallel.h"

namespace lutc {

void setThreadCount(int) {}

ScopedThreadCount::ScopedThreadCount(int) : outer(0) {}

ScopedThreadCount::~ScopedThreadCount() { (void)outer; }

int threadCount() { return 1; }

void parallelFor(size_t count, const std::function<void(size_t index, int worker)> &body) {
  for (size_t index = 0; index < count; ++index)
    body(index, 0);
}

} // namespace lutc
