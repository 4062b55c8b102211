// How far a client's long call has come, for a host that shows it.
#pragma once

#include <cstdint>

namespace lutc {

/// Work is counted in the bytes that are encrypted, or in the rows that are decrypted.
struct WorkObserver {
  /// A call starts on about this much.
  void (*expect)(uint64_t total) = [](uint64_t) {};
  /// Called on any thread.
  void (*add)(uint64_t amount) = [](uint64_t) {};
};

inline constinit WorkObserver workObserver;

} // namespace lutc
