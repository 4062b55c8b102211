#pragma once

#include <string>

namespace lutc {

/// Verifies an interface, a key or ciphertexts, and says in lines of text what the file holds. They
/// show nothing of a secret but its parameters. Throws an `Error` if the file is at fault.
std::string describeFile(const std::string &path);

} // namespace lutc
