// The thread that does the server's work, so that messages are always read as they come.
#pragma once

#include <llvm/ADT/FunctionExtras.h>

#include <condition_variable>
#include <deque>
#include <thread>

namespace lutc::lsp {

class Worker {
public:
  using Task = llvm::unique_function<void()>;

  /// `idle` does a piece of the work that can wait, and says whether there was any.
  explicit Worker(std::function<bool()> idle) : idle(std::move(idle)), thread([this] { run(); }) {}
  Worker(const Worker &) = delete;
  ~Worker() { finish(); }

  void post(Task task) {
    std::lock_guard lock(mutex);
    tasks.push_back(std::move(task));
    wakeUp.notify_one();
  }

  /// Waits for the tasks that have been posted.
  void finish() {
    post(nullptr);
    if (thread.joinable())
      thread.join();
  }

private:
  void run() {
    for (bool mayHaveWork = false;;) {
      std::unique_lock lock(mutex);
      wakeUp.wait(lock, [&] { return mayHaveWork || !tasks.empty(); });
      if (tasks.empty()) {
        lock.unlock();
        mayHaveWork = idle();
        continue;
      }
      Task task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      if (!task)
        return;
      task();
      mayHaveWork = true;
    }
  }

  std::function<bool()> idle;
  std::mutex mutex;
  std::condition_variable wakeUp;
  std::deque<Task> tasks;
  std::thread thread;
};

} // namespace lutc::lsp
