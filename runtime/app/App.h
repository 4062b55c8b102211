// What a compiled program does for its user, whether it was built or is run in place.
#pragma once

#include "runtime/model/Signature.h"

#include <ostream>

struct lutc_program; // NOLINT(readability-identifier-naming): a name of the C API

/// The whole command line of a built executable. Returns the exit status.
extern "C" int lutc_main(const lutc_program *program, int argc, char **argv);

namespace lutc {

struct Stats {
  size_t rows = 0;
  int threads = 0;
  double keygenSeconds = 0;
  /// Reading the evaluation key and bringing it into the form that evaluation uses.
  double prepareSeconds = 0;
  double evalSeconds = 0;
  uint64_t blindRotations = 0;
};

/// Makes keys, then encrypts, evaluates and decrypts the rows, printing a line of JSON for each.
/// `threads` is 0 for all. Throws an `Error`, also if `out` fails.
Stats runEncrypted(const lutc_program &program, const std::string &entry,
                   const std::vector<Row> &rows, int threads, std::ostream &out);

/// Writes the file that `--stats` names. Throws an `Error` if it cannot.
void writeStats(const std::string &path, const Stats &stats);

} // namespace lutc
