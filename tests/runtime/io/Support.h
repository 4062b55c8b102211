// Scratch files, and the messages of errors.
#pragma once

#include "runtime/base/Error.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace lutc {

/// The message of the `Error` that `action` throws.
template <class Action>
std::string errorOf(Action action) {
  try {
    action();
  } catch (const Error &error) {
    return error.what();
  }
  return "no error";
}

inline std::string readFile(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void writeFile(const std::string &path, const std::string &bytes) {
  // Some file systems flush a file that is overwritten in place, which is slow.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
}

/// Runs each test in an empty folder of its own.
class InScratchFolder : public testing::Test {
protected:
  void SetUp() override {
    folder = testing::TempDir() + "lutc-XXXXXX";
    ASSERT_TRUE(mkdtemp(folder.data()));
    std::filesystem::current_path(folder);
  }

  void TearDown() override {
    std::filesystem::current_path(previous);
    std::filesystem::remove_all(folder);
  }

  static std::vector<std::string> filesHere() {
    std::vector<std::string> names;
    for (const auto &entry : std::filesystem::directory_iterator("."))
      names.push_back(entry.path().filename());
    return names;
  }

private:
  std::string folder;
  std::filesystem::path previous = std::filesystem::current_path();
};

} // namespace lutc
