// Input rows from JSON, JSON Lines, CSV and the command line, and results as JSON.
#pragma once

#include "runtime/model/Signature.h"

#include <optional>

namespace lutc {

/// Where a command's input rows come from.
struct RowSource {
  /// `NAME=VALUE` words. Each holds for every row.
  std::vector<std::string> assignments;
  /// A path, or `-` for standard input.
  std::optional<std::string> file;
};

enum class Wanted { All, Encrypted, Public };

/// Reads the wanted parameters of every row. Throws an `Error` that names the row, the parameter
/// and the cause.
std::vector<Row> readRows(const Signature &signature, const RowSource &source,
                          Wanted wanted = Wanted::All);

/// One line of JSON, without its line break. Numbers are printed exactly.
std::string formatValue(const Shape &shape, const Leaves &leaves);

} // namespace lutc
