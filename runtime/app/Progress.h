// Time taken, and time left.
#pragma once

#include <chrono>
#include <string>

namespace lutc {

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

/// Work on rows, some of which an earlier run may have done.
struct Task {
  /// Like "encrypting".
  std::string activity;
  size_t rows = 0, doneBefore = 0;
  /// Whether it prints to standard output as it goes.
  bool prints = false;
};

/// `done` counts this run's rows, with any fraction of one, and must be above 0.
std::string describeProgress(const Task &task, double done, double seconds);

/// A line on standard error, if that is a terminal and the task has taken a second.
class Progress {
public:
  explicit Progress(Task task);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { clear(); }

  void show(double done);
  /// Takes the line away if the task is about to print over it.
  void makeRoom();

private:
  void clear();

  Task task;
  Stopwatch watch;
  double nextUpdate = 1;
  bool isWanted, sharesTerminal, isShown = false;
};

} // namespace lutc
