// The functions of Costs.h for a GPU. docs/gpu.md explains the model.
#pragma once

#include "compiler/Keys/Costs.h"

namespace lutc::gpu {

double rotationSeconds(const KeyLoad &load, int smallDimension, const SecretParameters &ring,
                       const RotationParameters &rotation);
double keySwitchSeconds(const KeyLoad &load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget, KeySwitchKind kind);
double packingSeconds(const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes);
double ggswSeconds(const Workload &work, const SecretParameters &ring, const GgswParameters &key);
double linearSeconds(const Workload &work, const SecretParameters &ring);

} // namespace lutc::gpu
