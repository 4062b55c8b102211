// The commands of a built program. Each throws an `Error` or a `UsageError`.
#pragma once

#include "runtime/capi/lutc.h"
#include "runtime/io/Rows.h"

namespace lutc {

/// What the command line says. A path that was not given is empty.
struct CommandOptions {
  std::string entry, secretKey, evalKey, output, stats;
  std::vector<std::string> ciphertexts;
  RowSource rows;
  int threads = 0;
  bool force = false;
};

void keygenCommand(const lutc_program &program, const CommandOptions &options);
void encryptCommand(const lutc_program &program, const CommandOptions &options);
void evalCommand(const lutc_program &program, const CommandOptions &options);
void decryptCommand(const lutc_program &program, const CommandOptions &options);
void runCommand(const lutc_program &program, const CommandOptions &options);

} // namespace lutc
