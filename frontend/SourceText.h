#pragma once

#include <string>
#include <vector>

namespace lutc {

/// A program's file as it was compiled, under the name that locations give it.
struct SourceText {
  std::string name, text;
  /// For the program's own file: all that it and its imports `load`.
  std::vector<std::string> dataFiles;
};

} // namespace lutc
