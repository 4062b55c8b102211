// What every function of the C API does with its arguments and its failures.
#pragma once

#include "runtime/base/Error.h"
#include "runtime/capi/runtime.h"
#include "runtime/model/Interface.h"

namespace lutc::capi {

struct Cancelled {};

/// The status of the exception that is being handled, whose message becomes the last error.
lutc_status recordFailure() noexcept;

/// No exception leaves this.
template <class Body>
lutc_status guard(Body &&body) noexcept {
  try {
    body();
    return LUTC_OK;
  } catch (...) {
    return recordFailure();
  }
}

template <class T>
T &required(T *pointer, const char *name) {
  if (!pointer)
    throw UsageError(std::string("'") + name + "' is null");
  return *pointer;
}

/// Zeroes the outputs that are there, so that they are defined whatever fails later.
template <class... T>
void clear(T *...outputs) {
  ((outputs ? void(*outputs = {}) : void()), ...);
}

std::string requiredPath(const char *path, const char *name);
std::vector<std::string> requiredPaths(const char *const *paths, size_t count, const char *name);
int checkedThreads(int threads);
size_t entryIndex(const Interface &interface, const char *name);

/// A copy for `lutc_free` to release.
void *copyForCaller(const void *bytes, size_t size);
char *copyForCaller(const std::string &text);

} // namespace lutc::capi
