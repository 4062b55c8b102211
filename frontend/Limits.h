// Every limit on a program. Past one, compilation stops with a message that names it.
#pragma once

#include <cstdint>

namespace lutc {

struct SourceLimits {
  /// In a program and its imports together.
  uint64_t sourceBytes = 1 << 22;
};

} // namespace lutc
