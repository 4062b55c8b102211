#include "runtime/base/Parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>

// Declared here because <omp.h> is private to g++, and clang-tidy must parse this file too.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int omp_get_num_procs();
extern "C" int omp_get_thread_num();
extern "C" int omp_in_parallel();
// NOLINTEND(readability-identifier-naming)

namespace lutc {

static std::atomic<int> requestedThreads = 0;

void setThreadCount(int count) { requestedThreads = count; }

int threadCount() {
  static const int processors = omp_get_num_procs();
  int requested = requestedThreads;
  return requested > 0 ? requested : processors;
}

void parallelFor(size_t count, const std::function<void(size_t index, int worker)> &body) {
  int threads = static_cast<int>(std::min<size_t>(threadCount(), count));
  if (threads <= 1 || omp_in_parallel()) {
    for (size_t index = 0; index < count; ++index)
      body(index, 0);
    return;
  }

  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    try {
      for (size_t index = next++; index < count && !failed; index = next++)
        body(index, omp_get_thread_num());
    } catch (...) {
      if (!failed.exchange(true))
        failure = std::current_exception();
    }
  }
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace lutc
