// How many threads the process's surroundings allow it.
#pragma once

#include <filesystem>
#include <optional>

namespace lutc {

/// How many processors this process may run on.
int processorCount();

/// The count that `OMP_NUM_THREADS` gives for the outermost loops, if it gives one.
std::optional<int> threadsFromEnvironment();

/// The tightest CPU quota of this process's control groups and their parents, in processors and
/// rounded up. `/proc` and `/sys` are looked for under `root`.
std::optional<int> processorQuota(const std::filesystem::path &root = "/");

} // namespace lutc
