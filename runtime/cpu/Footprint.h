// The cells that a job reads and writes.
#pragma once

#include "runtime/abi/Batch.h"

#include <functional>

namespace lutc {

enum class CellKind { Lwe, Selector, Table, Bit };
enum class Access { Read, Write };

using CellVisitor = std::function<void(Access, CellKind, uint32_t index)>;

/// `levels` are those of a GGSW bit under the stage's key. Throws an `Error` for an unknown kind.
void forEachCell(uint32_t stageKind, abi::Reader job, size_t levels, const CellVisitor &visit);

} // namespace lutc
