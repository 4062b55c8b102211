// The commands that lead to and from a CKKS library. Each throws an `Error` or a `UsageError`.
#pragma once

#include "runtime/app/CommandLine.h"
#include "runtime/model/Interface.h"

namespace lutc {

/// For the owner of both secrets.
void switchkeyCommand(const Interface &interface, const CommandOptions &options);
/// These two need no secret.
void fromCkksCommand(const Interface &interface, const CommandOptions &options);
void toCkksCommand(const Interface &interface, const CommandOptions &options);

} // namespace lutc
