// The subcommands of lutc. Each throws an `Error`, or `Reported`, if it fails.
#pragma once

#include "compiler/Keys/Options.h"
#include "runtime/io/data/Rows.h"
#include "runtime/io/files/OutputFile.h"

namespace lutc {

/// The faults have been printed already.
struct Reported {};

struct Request {
  std::string program;
  /// For `fmt`.
  std::vector<std::string> files;
  bool onlyChecks = false;
  PlanOptions options;
  /// `--threads`, which also says how many run; 0 for the default.
  int threads = 0;
  /// `--rows`, or 0.
  int plannedRows = 0;
  std::string entry;
  /// The files that `options.costs`, `options.ckks` and `options.interface` came from, if any.
  std::string costsFile, ckksFile, interfaceFile;
  /// Of each kind of noise.
  size_t samples = 4000;
  RowSource rows;
  std::string mode = "encrypted", emit = "exe", format = "text";
  std::string output = "-", stats;
  /// If this is empty, the ending of `output` decides.
  std::string reportFormat;
  OutputFile::Options writing{.notes = &std::cerr};
};

void checkCommand(const Request &request);
void fmtCommand(const Request &request);
void lspCommand(const Request &request);
void runCommand(const Request &request);
void buildCommand(const Request &request);
void reportCommand(const Request &request);
void calibrateCommand(const Request &request);
void noiseCommand(const Request &request);
void techniquesCommand(const Request &request);

} // namespace lutc
