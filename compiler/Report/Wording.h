// The phrases that the text and HTML reports share.
#pragma once

#include "compiler/Report/Report.h"

namespace lutc {

/// Like `direct (48), chain (45)`.
std::string listOf(const TechniqueCounts &counts);
/// Without its folders.
std::string baseNameOf(const std::string &file);
/// Like `sort.lut:5`.
std::string placeOf(const LineReport &line);
/// Like `sort.lut:5:12 in swap`, and then its zone if there are several.
std::string placeOf(const Report &report, const ExpressionReport &expression);
/// Like `select-lookups, +1.20 s`, naming only the rules that differ. Empty if there is none.
std::string runnerUpOf(const PlaceChoice &choice);
/// Like `2-bit digits, 3-bit selectors, secret 0`.
std::string widthsOf(const ZoneReport &zone);

/// One secret or evaluation key, in the papers' terms, and then its roles.
struct ParameterRow {
  std::string name, values;
};

std::vector<ParameterRow> parameterRows(const Report &report);

/// What is promised of a value in a CKKS ciphertext, as a sentence with no full stop.
std::string promiseOf(const CkksReport &ckks);

/// What a plan is for: so many threads, or a GPU.
std::string describeWorkers(const PlanOptions &options);

} // namespace lutc
