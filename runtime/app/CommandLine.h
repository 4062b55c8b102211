// The command line that a built program and `lutc-client` share.
#pragma once

#include "runtime/io/data/Rows.h"
#include "runtime/io/files/OutputFile.h"
#include "runtime/model/Device.h"

#include <functional>

namespace lutc {

/// What the command line says. A path that was not given is empty.
struct CommandOptions {
  std::string interface, entry, secretKey, evalKey, publicKey, output, stats;
  /// For values in CKKS ciphertexts.
  std::string switchKey, ckksSecret, parameter;
  /// The files that are named without an option.
  std::vector<std::string> files;
  RowSource rows;
  int threads = 0;
  /// Of a shared key; 0 if they were not given.
  int holders = 0, needed = 0;
  std::optional<Device> device;
  bool force = false, resume = false;
  /// The weakest failure budget that `keygen` or `evalkey` may accept.
  std::optional<double> log2Failure;

  OutputFile::Options writing() const { return {.force = force, .notes = &std::cerr}; }
};

/// What a tool does for each command. It offers those that are set.
struct Tool {
  using Command = std::function<void(const CommandOptions &)>;

  std::string description;
  /// Whether it has no program of its own, and so takes `--interface`.
  bool readsInterface = false;
  Command interface, keygen, evalkey, encrypt, eval, decrypt, combine, run, inspect;
  Command switchkey, fromCkks, toCkks;
};

/// Reports whatever is thrown, also by `makeTool`, and returns the exit status.
int runCommandLine(const std::function<Tool()> &makeTool, int argc, char **argv);

} // namespace lutc
