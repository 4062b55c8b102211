// The keys between a program's secrets and a CKKS secret. Every fault is thrown as an `Error` that
// names the file.
#pragma once

#include "runtime/bootstrap/CkksSwitch.h"
#include "runtime/io/files/Container.h"

namespace lutc {

struct SwitchKeyFile {
  KeySetId id{};
  /// The one that they were made for. It has a CKKS description.
  Interface interface;
  /// What the CKKS side calls its secret.
  std::string ckksKey;
  SwitchKeys keys;
};

/// The caller commits the file.
void writeSwitchKey(OutputFile &file, const SwitchKeyFile &key);
SwitchKeyFile readSwitchKey(const std::string &path);

} // namespace lutc
