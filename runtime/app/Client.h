// The commands of the secret key's owner, which need no program. Each throws an `Error` or a
// `UsageError`.
#pragma once

#include "runtime/app/CommandLine.h"
#include "runtime/model/Interface.h"

namespace lutc {

void keygenCommand(const Interface &interface, const CommandOptions &options);
void evalkeyCommand(const Interface &interface, const CommandOptions &options);
void encryptCommand(const Interface &interface, const CommandOptions &options);
void decryptCommand(const Interface &interface, const CommandOptions &options);

/// `keygen` and `decrypt` for a shared key. The file is held to the interface, unless that is null.
void shareKeysCommand(const Interface &interface, const CommandOptions &options);
void partCommand(const Interface *interface, const CommandOptions &options);
void combineCommand(const CommandOptions &options);

/// Those commands from an interface file, and `inspect`: all of `lutc-client`.
Tool clientTool();

} // namespace lutc
