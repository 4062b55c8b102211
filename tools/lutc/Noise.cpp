// `lutc noise`.
#include "compiler/Codegen/Installation.h"
#include "compiler/Measurement/Measurement.h"
#include "runtime/base/Parallel.h"
#include "runtime/exec/Devices.h"
#include "tools/lutc/Compilation.h"

namespace lutc {

void noiseCommand(const Request &request) {
  Compilation compilation(request);
  size_t entry = compilation.entryIndex();
  Device device = request.options.device();
  requireDevice(device);
  CheckedPlan checked = compilation.plan();
  if (checked.analysis.interface.keys.uses(RingBackend::Fftw))
    loadFftw();
  setThreadCount(request.threads);
  NoiseMeasurement noise =
      measureNoise(*checked.tfhe, entry, {.samples = request.samples, .device = device});
  writeOutput(request, request.format == "json" ? formatJson(noise) : formatText(noise));
}

} // namespace lutc
