// What a compiled program does for its user, whether it was built or is run in place.
// `lutc_main`, the command line of a built program, is in this library too.
#pragma once

#include "runtime/capi/lutc.h"
#include "runtime/io/Rows.h"

#include <ostream>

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
Stats runEncrypted(const lutc_program &program, const std::string &entry, RowStream &rows,
                   int threads, std::ostream &out);

/// A line of JSON.
std::string formatStats(const Stats &stats);

/// Writes the file that `--stats` names. Throws an `Error` if it cannot.
void writeStats(const std::string &path, const Stats &stats);

} // namespace lutc
