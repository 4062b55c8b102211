// The values of number and string literals.
#pragma once

#include "frontend/Diagnostics.h"
#include "frontend/Syntax/Tree.h"

namespace lutc::frontend {

/// These report a malformed literal, and then give a placeholder.
ast::Number readNumber(std::string_view text, Span span, Diagnostics &diagnostics);
std::string readString(std::string_view text, Span span, Diagnostics &diagnostics);

} // namespace lutc::frontend
