// The times and counts that `--stats` asks for.
#pragma once

#include "runtime/io/files/OutputFile.h"
#include "runtime/model/Device.h"

namespace lutc {

struct Stats {
  size_t rows = 0;
  int threads = 0;
  Device device = Device::Cpu;
  double keygenSeconds = 0;
  /// Reading the evaluation key and bringing it into the form that evaluation uses.
  double prepareSeconds = 0;
  double evalSeconds = 0;
  uint64_t blindRotations = 0;
};

/// Opened before the work starts, so that a bad path does not waste it. Every fault is thrown as an
/// `Error`.
class StatsFile {
public:
  /// With an empty path, nothing is written.
  StatsFile(const std::string &path, OutputFile::Options options);

  /// As a line of JSON.
  void write(const Stats &stats);

private:
  std::optional<OutputFile> file;
};

} // namespace lutc
