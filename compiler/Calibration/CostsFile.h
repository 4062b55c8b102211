// The JSON that `lutc calibrate` writes and `--costs` reads.
#pragma once

#include "compiler/Calibration/Fit.h"

#include <string>

namespace lutc {

/// Keeps four significant digits of each number.
std::string formatCosts(const Calibration &calibration);

/// These throw an `Error` that names the file.
Costs parseCosts(std::string_view text, const std::string &name);
Costs readCosts(const std::string &path);

} // namespace lutc
