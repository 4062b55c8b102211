#pragma once

#include "runtime/model/Interface.h"

namespace lutc {

/// The first line of every generated header.
inline constexpr std::string_view libraryHeaderMark = "/* Written by lutc build. Do not edit. */";

/// The C header of a library whose function `PREFIX_program` returns its program.
std::string formatLibraryHeader(const Interface &interface, const std::string &prefix);

} // namespace lutc
