#include "runtime/base/TaskQueue.h"

#include "runtime/base/Parallel.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace lutc {

void TaskQueue::add(size_t count, Body body) {
  uint64_t after = past, end = past + tasks.size() + count;
  for (size_t cell : read)
    after = std::max(after, cells[cell].beforeRead);
  for (size_t cell : written)
    after = std::max(after, cells[cell].beforeWrite);
  for (size_t cell : read)
    cells[cell].beforeWrite = end;
  for (size_t cell : written)
    cells[cell] = {end, end};
  read.clear();
  written.clear();
  for (size_t index = 0; index < count; ++index)
    tasks.push_back({tasks.size(), after - past, bodies.size(), index});
  bodies.push_back(std::move(body));
}

void TaskQueue::clear() {
  past += tasks.size();
  tasks.clear();
  bodies.clear();
  read.clear();
  written.clear();
}

void TaskQueue::run() {
  size_t threads = std::min<size_t>(threadCount(), tasks.size());
  if (threads > 1)
    std::ranges::sort(tasks, {},
                      [](const Task &task) { return std::pair(task.after, task.position); });
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<bool> isDone(tasks.size());
  size_t started = 0, done = 0;
  std::exception_ptr failure;

  // A thread that ends a task takes the next itself, so a chain stays on one processor.
  parallelFor(threads, [&](size_t, int worker) {
    auto isReady = [&] { return started >= tasks.size() || tasks[started].after <= done; };
    std::unique_lock lock(mutex);
    for (changed.wait(lock, isReady); started < tasks.size(); changed.wait(lock, isReady)) {
      const Task &task = tasks[started++];
      if (isReady())
        changed.notify_one();
      lock.unlock();
      try {
        bodies[task.body](task.index, worker);
        lock.lock();
      } catch (...) {
        lock.lock();
        failure = std::current_exception();
        started = tasks.size();
      }
      isDone[task.position] = true;
      while (done < tasks.size() && isDone[done])
        ++done;
    }
    changed.notify_all();
  });
  clear();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace lutc
