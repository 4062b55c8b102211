#pragma once

#include <string>

namespace lutc {

/// The `lib` beside the folder of the running program.
std::string libraryFolder();

/// The path of one of the runtime's libraries, which lie in `../lib/lutc` or `../lib` from the
/// running program. Throws an `Error` if it is not there.
std::string findRuntimeLibrary(const std::string &fileName);

/// Registers the `fftw` back end from its plug-in. Throws an `Error` if that cannot be loaded.
void loadFftw();

} // namespace lutc
