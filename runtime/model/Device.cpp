#include "runtime/model/Device.h"

#include "runtime/base/Error.h"

#include <algorithm>
#include <string>

namespace lutc {

Device deviceNamed(std::string_view name) {
  size_t index = std::ranges::find(deviceNames, name) - deviceNames.begin();
  if (index == deviceNames.size())
    throw UsageError("there is no device '" + std::string(name) +
                     "'; the devices are 'cpu' and 'cuda'");
  return Device(index);
}

} // namespace lutc
