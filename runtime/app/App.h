// What a compiled program does for its user, whether it was built or is run in place.
// `lutc_main`, the command line of a built program, is in this library too.
#pragma once

#include "runtime/abi/lutc.h"
#include "runtime/app/Stats.h"
#include "runtime/io/data/Rows.h"

#include <ostream>

namespace lutc {

struct RunOptions {
  /// 0 for all.
  int threads = 0;
  /// Without one, the device that the program was planned for.
  std::optional<Device> device;
};

/// Makes keys, then encrypts, evaluates and decrypts the rows, printing a line of JSON for each.
/// Throws an `Error`, also if `out` fails.
Stats runEncrypted(const lutc_program &program, const std::string &entry,
                   const std::vector<Row> &rows, RunOptions options, std::ostream &out);
Stats runEncrypted(const lutc_program &program, const std::string &entry, RowStream &rows,
                   RunOptions options, std::ostream &out);

} // namespace lutc
