#pragma once

#include <string>

namespace lutc {

/// A program's file as it was compiled, under the name that locations give it.
struct SourceText {
  std::string name, text;
};

} // namespace lutc
