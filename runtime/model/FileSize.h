// The sizes of files, whose format docs/formats.md gives.
#pragma once

#include "runtime/model/Parameters.h"

#include <cstddef>

namespace lutc {

constexpr size_t filePreambleBytes = 32;
constexpr size_t sectionHeadBytes = 16;
constexpr size_t sectionChecksumBytes = 32;
constexpr size_t seedBytes = 32;

/// The exact size of the evaluation key file. It formats the file's header, so a search should
/// prune with `evaluationKeyBodyBytes`, which is less by about a kilobyte.
size_t evalKeyFileBytes(const KeyParameters &keys);

} // namespace lutc
