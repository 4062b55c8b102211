#include "runtime/exec/Devices.h"

#include "runtime/base/Error.h"
#include "runtime/cpu/CpuKeys.h"
#include "runtime/gpu/GpuKeys.h"

#include <set>

namespace lutc {

void requireDevice(Device device) {
  if (device == Device::Cuda)
    gpu::Gpu::get();
}

Device chooseDevice(const lutc_program &program, std::optional<Device> asked) {
  Device device = asked.value_or(program.flags & LUTC_FOR_CUDA ? Device::Cuda : Device::Cpu);
  if (device != Device::Cpu && (program.flags & LUTC_DETERMINISTIC))
    throw Error("the program was built with --deterministic, and only the device 'cpu' gives the "
                "bytes that this promises");
  try {
    requireDevice(device);
  } catch (const Error &error) {
    if (asked)
      throw;
    throw Error(error.what() + std::string("\nnote: the program was built for 'cuda'; ask for the "
                                           "device 'cpu' to run it on the processor"));
  }
  return device;
}

std::unique_ptr<LoadedKeys> loadKeys(const SeededKeys &seeded, Device device) {
  if (device == Device::Cuda)
    return std::make_unique<gpu::GpuKeys>(seeded);
  return std::make_unique<CpuKeys>(prepareKeys(seeded));
}

std::unique_ptr<LoadedKeys> loadKeys(KeySource &source, const lutc_entry &entry, Device device) {
  if (device == Device::Cuda)
    return loadKeys(source.readAll(), device);
  std::set<std::pair<uint32_t, size_t>> used;
  forEachBatch(entry, [&](abi::Batch batch) {
    batch.forEachStage([&](const abi::Stage &stage) { used.emplace(stage.kind(), stage.key()); });
  });
  return std::make_unique<CpuKeys>(prepareKeys(source, [&](const KeyPlace &place) {
    bool isRotation = place.list == KeyList::Rotations;
    return used.contains({isRotation ? LUTC_STAGE_ROTATE : LUTC_STAGE_KEY_SWITCH, place.index});
  }));
}

} // namespace lutc
