// The commands that need the program itself. Each throws an `Error` or a `UsageError`.
#pragma once

#include "runtime/abi/lutc.h"
#include "runtime/app/CommandLine.h"

namespace lutc {

void evalCommand(const lutc_program &program, const CommandOptions &options);
void runCommand(const lutc_program &program, const CommandOptions &options);

} // namespace lutc
