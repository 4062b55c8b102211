// Formats source text.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>

namespace lutc {

/// The same tokens and comments, laid out, with the byte-order mark and the kind of line end that
/// `text` has. Prints the errors and gives nothing if the file `name` does not parse.
std::optional<std::string> formatSource(const std::string &name, const std::string &text,
                                        llvm::raw_ostream &diagnostics);

} // namespace lutc
