#include "runtime/gpu/Launches.h"

#include <algorithm>

namespace lutc::gpu {
namespace {

/// Of a key switch: the blocks that hide a multiprocessor's waits for memory, and the fewest input
/// words that are worth a block's atomic additions.
constexpr unsigned rowBlocksEach = 4, leastShareWords = 4;

unsigned divideUp(unsigned a, unsigned b) { return (a + b - 1) / b; }

unsigned inWarps(unsigned threads, Kernel kernel) {
  return std::min(divideUp(threads, warpSize) * warpSize, factsOf(kernel).mostThreads);
}

void shapeRows(Launch &launch, const GpuFacts &gpu) {
  const RowsShape &rows = launch.arguments.key.rows;
  launch.threads = inWarps(divideUp(rows.columns, tileColumns), launch.kernel);
  RowTiles tiles(rows, launch.arguments.itemCount(), launch.threads);
  unsigned whole = tiles.items * tiles.columns;
  launch.arguments.shares = std::min(divideUp(rowBlocksEach * gpu.multiprocessors, whole),
                                     divideUp(rows.inputWords, leastShareWords));
  launch.blocks = whole * launch.arguments.shares;
  launch.sharedBytes = tiles.sharedBytes;
}

/// Returns the bytes of the spills.
size_t shapeBlocks(Launch &launch, const RotationShape *turning, const GpuFacts &gpu) {
  const RingShape &ring = launch.arguments.key.ring;
  BlockMemory memory(ring, turning, gpu.sharedBytes);
  // Smaller blocks can share a multiprocessor, if there are more than one for each.
  if (launch.blocks > gpu.multiprocessors && 2 * memory.shared < gpu.sharedBytes)
    launch.threads = std::min(launch.threads / 2,
                              inWarps(ring.columns() * teamSize(ring.degreeLog), launch.kernel));
  if (memory.spilled > 0)
    launch.blocks = std::min(launch.blocks, gpu.multiprocessors);
  launch.sharedBytes = memory.shared;
  launch.arguments.sharedLimit = gpu.sharedBytes;
  return launch.blocks * memory.spilled;
}

/// Spread teams end sooner, but only while each has a multiprocessor to itself.
bool shapeTeams(Launch &launch, const GpuFacts &gpu) {
  const RingShape &ring = launch.arguments.key.ring;
  bool hasRoom = launch.blocks * ring.parts <= gpu.multiprocessors;
  const KernelFacts *best = nullptr;
  for (const KernelFacts *each : {teamsFor(ring, !hasRoom), teamsFor(ring, hasRoom)})
    if (each && each->sharedBytes <= gpu.sharedBytes && (gpu.hasClusters || !each->isSpread))
      best = each;
  if (!best)
    return false;
  launch.kernel = best->kernel;
  launch.blocks *= best->isSpread ? ring.parts : 1;
  launch.threads = best->mostThreads;
  launch.sharedBytes = best->sharedBytes;
  return true;
}

} // namespace

ShapedLaunch shapeLaunch(const Step &step, size_t rows, const GpuFacts &gpu) {
  Arguments arguments{.key = step.key ? *step.key : KeyShape(),
                      .taskCount = step.taskCount,
                      .rowCount = uint32_t(rows)};
  ShapedLaunch shaped{
      {step.kernel, arguments.itemCount(), factsOf(step.kernel).mostThreads, 0, arguments}};
  Launch &launch = shaped.launch;
  switch (step.kernel) {
  case Kernel::Combine:
    launch.arguments.shares = divideUp(step.mostWords, launch.threads);
    launch.blocks *= launch.arguments.shares;
    break;
  case Kernel::StartRotation:
    launch.sharedBytes = sizeof(Word);
    break;
  case Kernel::Multiply:
  case Kernel::Prepare:
    shaped.spillBytes = shapeBlocks(launch, nullptr, gpu);
    break;
  case Kernel::TurnByCmuxes:
  case Kernel::TurnUnfolded:
  case Kernel::TurnByAutomorphisms:
    if (step.kernel != Kernel::TurnByCmuxes || !shapeTeams(launch, gpu))
      shaped.spillBytes = shapeBlocks(launch, &arguments.key.rotation, gpu);
    break;
  default:
    shapeRows(launch, gpu);
  }
  return shaped;
}

} // namespace lutc::gpu
