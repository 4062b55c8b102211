#pragma once

#include "dialect/Lut/Lut.h"

namespace lutc::lut {

/// That a value lies in a range.
struct Assumption {
  mlir::Value value;
  Range range;
};

/// A range that holds the subject's value on every input that meets both assumptions, or nothing if
/// it is shown that no input does. It follows comparisons, logic and selections for a few steps.
std::optional<Range> boundUnder(const Assumption &subject, const Assumption &condition);

} // namespace lutc::lut
