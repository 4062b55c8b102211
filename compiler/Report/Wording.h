// The phrases that the text and HTML reports share.
#pragma once

#include "compiler/Report/Report.h"

namespace lutc {

/// Like `direct (48), chain (45)`.
std::string listOf(const TechniqueCounts &counts);
/// Like `sort.lut:5`.
std::string placeOf(const LineReport &line);

/// One secret or evaluation key, in the papers' terms.
struct ParameterRow {
  std::string name, values;
};

std::vector<ParameterRow> parameterRows(const KeyParameters &keys);

} // namespace lutc
