#pragma once

#include "runtime/core/KeySource.h"
#include "runtime/exec/Backend.h"
#include "runtime/model/Device.h"

namespace lutc {

/// Throws an `Error` that says why, if the device is not there. This is for callers that have slow
/// work to do before `loadKeys`.
void requireDevice(Device device);

/// The device that was asked for, or else the one that the program was planned for. Throws an
/// `Error` if it is not there, or cannot run the program.
Device chooseDevice(const lutc_program &program, std::optional<Device> asked);

/// Runs on `threadCount()` threads. Throws an `Error` if the keys do not match their parameters, or
/// the device has no room for them.
std::unique_ptr<LoadedKeys> loadKeys(const SeededKeys &seeded, Device device = Device::Cpu);
/// The same, but they need serve only one entry point.
std::unique_ptr<LoadedKeys> loadKeys(KeySource &source, const lutc_entry &entry, Device device);

} // namespace lutc
