#include "runtime/model/Sharing.h"

#include "runtime/base/Error.h"
#include "runtime/model/Chance.h"
#include "runtime/model/Noise.h"

namespace lutc {

bool isHiddenByFlooding(Variance error) {
  return error.value == 0 ||
         log2Failure(std::exp2(log2Flooding - floodingSecurityBits), error) <= defaultLog2Failure;
}

const RotationParameters &handoverKey(const KeyParameters &keys) {
  auto isHandover = [&](const RotationParameters &key) { return key.to == keys.handoverSecret(); };
  if (std::ranges::count_if(keys.rotations, isHandover) != 1)
    throw Error("unsupported key parameters: a secret that results are handed over to needs "
                "just one rotation key");
  return *std::ranges::find_if(keys.rotations, isHandover);
}

Variance handoverNoise(const KeyParameters &keys) {
  const RotationParameters &key = handoverKey(keys);
  return rotationNoise(keys.secrets[key.from], keys.secrets[key.to], key).total();
}

} // namespace lutc
