// What to write in place of the methods that Rust has and lutc lacks.
#pragma once

#include <string_view>

namespace lutc::frontend {

/// Empty for a name that is none of them.
std::string_view adviceForMethod(std::string_view name);

} // namespace lutc::frontend
