#include "runtime/ring/InstructionSet.h"

#include "runtime/base/Error.h"

#include <cstdlib>
#include <hwy/targets.h>
#include <strings.h>

namespace lutc {

static bool obey(const char *wanted) {
  if (!wanted || !*wanted)
    return false;
  std::string known;
  for (int64_t target : hwy::SupportedAndGeneratedTargets()) {
    std::string name = target == HWY_SCALAR ? "scalar" : hwy::TargetName(target);
    if (name == "AVX3")
      name = "AVX512";
    if (strcasecmp(name.c_str(), wanted) == 0) {
      hwy::DisableTargets(~target);
      return true;
    }
    known += (known.empty() ? "" : ", ") + name;
  }
  throw Error("LUTC_SIMD is '" + std::string(wanted) + "', but this processor has only " + known);
}

void chooseInstructionSet() {
  [[maybe_unused]] static const bool isLimited = obey(std::getenv("LUTC_SIMD"));
}

} // namespace lutc
