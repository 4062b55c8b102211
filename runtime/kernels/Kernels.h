// The kernels by name.
#pragma once

#include "runtime/kernels/KeyRows.h"
#include "runtime/kernels/Rotations.h"
#include "runtime/kernels/Teams.h"

namespace lutc::gpu {

enum class Kernel {
#define LUTC_KERNEL(name, ...) name,
#define LUTC_TEAMS(name, ...) name,
#include "runtime/kernels/Kernels.def"
};

struct KernelFacts {
  Kernel kernel;
  unsigned mostThreads;
  /// The rest is only for teams.
  int degreeLog = 0, parts = 0;
  bool isSpread = false;
  size_t sharedBytes = 0;
};

inline constexpr KernelFacts kernelFacts[] = {
#define LUTC_KERNEL(name, threads, ...) {Kernel::name, threads},
#define LUTC_TEAMS(name, ...)                                                                      \
  {Kernel::name, Team<__VA_ARGS__>::threads, __VA_ARGS__, Team<__VA_ARGS__>::sharedBytes},
#include "runtime/kernels/Kernels.def"
};

constexpr size_t kernelCount = sizeof kernelFacts / sizeof *kernelFacts;

constexpr const KernelFacts &factsOf(Kernel kernel) { return kernelFacts[size_t(kernel)]; }

/// Null if there is no such kernel for rotations in this ring.
constexpr const KernelFacts *teamsFor(const RingShape &ring, bool isSpread) {
  if (ring.limbs == 1 && suitsTeams(ring.mask) && suitsTeams(ring.body))
    for (const KernelFacts &each : kernelFacts)
      if (each.degreeLog == ring.degreeLog && each.parts == ring.parts && each.isSpread == isSpread)
        return &each;
  return nullptr;
}

/// What each thread does.
template <Kernel Which>
void runKernel(const Arguments &arguments) {
#define LUTC_KERNEL(name, threads, ...)                                                            \
  if constexpr (Which == Kernel::name)                                                             \
    __VA_ARGS__(arguments);
#define LUTC_TEAMS(name, ...)                                                                      \
  if constexpr (Which == Kernel::name)                                                             \
    Team<__VA_ARGS__>(arguments).turn(arguments);
#include "runtime/kernels/Kernels.def"
}

} // namespace lutc::gpu
