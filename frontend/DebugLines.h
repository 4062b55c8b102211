// What `dbg` prints. Its numbers are further results of the entry point, after the declared ones.
#pragma once

#include "runtime/model/Signature.h"

#include <map>

namespace lutc {

struct DebugLine {
  /// Some text, and then the value of a result, if it has a type.
  struct Piece {
    std::string text;
    const Shape *leaf = nullptr;
    size_t result = 0;
    /// What was proved of that result, for the rows that come here.
    Range range;
  };

  /// The result that is 1 if the row's path comes here.
  size_t isReached;
  std::vector<Piece> pieces;
};

struct DebugLines {
  /// A line for each one that was reached, in order.
  std::string format(const Leaves &results) const;

  std::vector<DebugLine> all;
  /// The types that the pieces point to.
  std::map<std::pair<const void *, unsigned>, Shape> leaves;
};

using DebugLinesByEntry = std::map<std::string, DebugLines>;

} // namespace lutc
