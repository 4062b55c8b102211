// Evaluates the body of a `lut fn` on doubles.
#pragma once

#include "frontend/Elaborator/Elaborator.h"

namespace lutc::frontend {

/// The entries of `table`, in units of the result's step. Adds its work to `steps`.
std::vector<BigInt> tabulate(Elaborator &elaborator, const ast::Item &item, const Table &table,
                             uint64_t &steps);

/// Whether a `lut fn` has a built-in function of this name.
bool isRealFunction(std::string_view name);

} // namespace lutc::frontend
