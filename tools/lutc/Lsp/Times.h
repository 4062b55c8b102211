// Each line's predicted time. Planning may take minutes, so it has a process of its own.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace lutc::lsp {

struct Times {
  /// The text of each hint, by a file's canonical path and a line that counts from 1.
  std::map<std::string, std::map<unsigned, std::string>> hints;
  /// Why there are none, if planning failed.
  std::string fault;
};

/// The other process's work: plans the program on standard input, as if it were the file `path`.
void printTimes(const std::string &path);

/// Plans from when it is made, and stops when it is destroyed.
class Planning {
public:
  /// `done` is called on another thread, unless planning is stopped first.
  Planning(std::string path, std::string text, std::function<void(Times)> done);
  Planning(const Planning &) = delete;
  ~Planning();

private:
  Times plan(const std::string &path, const std::string &text);

  std::mutex mutex;
  /// 0 unless it is safe to send a signal to.
  int process = 0;
  bool isStopped = false;
  std::thread thread;
};

} // namespace lutc::lsp
