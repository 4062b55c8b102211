// The caller of a loop works on it too, and waits only for the helpers that have joined it. So a
// helper that the system does not run holds up nothing, and no thread ever spins.
#include "runtime/base/Parallel.h"

#include "runtime/base/Processors.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace lutc {
namespace {

std::atomic<int> requestedThreads = 0;
thread_local int scopedThreads = 0;
thread_local bool isInLoop = false;

struct Loop {
  void work(int worker) {
    isInLoop = true;
    try {
      for (size_t index = next++; index < count && !hasFailed; index = next++)
        body(index, worker);
    } catch (...) {
      if (!hasFailed.exchange(true))
        failure = std::current_exception();
    }
    isInLoop = false;
  }

  const size_t count;
  const std::function<void(size_t index, int worker)> &body;
  const int seats;
  std::atomic<size_t> next = 0;
  std::atomic<bool> hasFailed = false;
  std::exception_ptr failure;
  /// Of helpers, under the pool's lock.
  int joined = 0, working = 0;
  std::condition_variable idle;
};

class Pool {
public:
  /// It is never destroyed, since its threads outlive `main`. A child of `fork` has none of them.
  static Pool &get() {
    static Pool *pool = [] {
      pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
      return new Pool;
    }();
    return *pool;
  }

  void run(Loop &loop) {
    std::unique_lock lock(mutex);
    open.push_back(&loop);
    wanted += loop.seats;
    addHelpers();
    lock.unlock();
    for (int seat = 0; seat < loop.seats; ++seat)
      opened.notify_one();
    loop.work(0);
    lock.lock();
    std::erase(open, &loop);
    loop.idle.wait(lock, [&] { return loop.working == 0; });
    wanted -= loop.seats;
  }

private:
  void addHelpers() {
    try {
      for (; helpers < wanted; ++helpers)
        std::thread([this] { help(); }).detach();
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): fewer threads do the work
    }
  }

  [[noreturn]] void help() {
    std::unique_lock lock(mutex);
    for (;;) {
      opened.wait(lock, [&] { return !open.empty(); });
      Loop &loop = *open.front();
      int worker = ++loop.joined;
      if (worker == loop.seats)
        open.erase(open.begin());
      ++loop.working;
      lock.unlock();
      loop.work(worker);
      lock.lock();
      if (--loop.working == 0)
        loop.idle.notify_one();
    }
  }

  std::mutex mutex;
  std::condition_variable opened;
  /// The loops that have seats left.
  std::vector<Loop *> open;
  int helpers = 0, wanted = 0;
};

int defaultThreadCount() {
  int processors = std::min(processorCount(), processorQuota().value_or(maxThreads));
  return std::min(threadsFromEnvironment().value_or(processors), maxThreads);
}

} // namespace

void setThreadCount(int count) { requestedThreads = count; }

ScopedThreadCount::ScopedThreadCount(int count) : outer(std::exchange(scopedThreads, count)) {}

ScopedThreadCount::~ScopedThreadCount() { scopedThreads = outer; }

int threadCount() {
  static const int byDefault = defaultThreadCount();
  int requested = scopedThreads > 0 ? scopedThreads : requestedThreads.load();
  return requested > 0 ? requested : byDefault;
}

void parallelFor(size_t count, const std::function<void(size_t index, int worker)> &body) {
  int threads = static_cast<int>(std::min<size_t>(threadCount(), count));
  if (threads <= 1 || isInLoop) {
    for (size_t index = 0; index < count; ++index)
      body(index, 0);
    return;
  }
  Loop loop{count, body, threads - 1};
  Pool::get().run(loop);
  if (loop.failure)
    std::rethrow_exception(loop.failure);
}

} // namespace lutc
