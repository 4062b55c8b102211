// The constants follow what `gpu-bench` measures on an H200.
#include "compiler/Keys/GpuCosts.h"

#include "runtime/kernels/Kernels.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Noise.h"

#include <bit>
#include <cassert>

namespace lutc::gpu {
namespace {

/// For each launch of a kernel that has next to nothing to do.
constexpr double launch = 3e-6;
/// For each word that a sum reads or writes, with the whole GPU at it; and for each word of an
/// input, which the host's threads expand.
constexpr double sumWord = 4e-12, inputWord = 3e-10;
/// For a key switch: each byte of its key, once in a batch; each product with a word of the key;
/// and each word that a lookup reads.
constexpr double keyByte = 6e-13, keyProduct = 1.5e-13, lookupWord = 3.5e-13;

/// A step of a rotation in teams, with one level of digits and for each further level.
struct TeamCosts {
  Kernel kernel;
  double first, further;
};

constexpr TeamCosts teamCosts[]{
    {Kernel::Teams512x3, 1.52e-6, 1.4e-6},  {Kernel::Teams512x4, 1.9e-6, 1.8e-6},
    {Kernel::Teams512x5, 2.85e-6, 2.5e-6},  {Kernel::Teams1024x2, 1.68e-6, 1.25e-6},
    {Kernel::Teams1024x3, 2.43e-6, 2.3e-6}, {Kernel::Teams2048x2, 2.98e-6, 2.6e-6},
    {Kernel::Spread1024x3, 1.9e-6, 1.8e-6}, {Kernel::Spread2048x2, 2.07e-6, 2.1e-6},
    {Kernel::Spread4096x2, 3.85e-6, 3.6e-6}};

/// A block's product with a matrix of any shape: a fixed part, and one for each coefficient that it
/// transforms, and for each that it multiplies.
constexpr double blockFixed = 1e-6, blockTransform = 1.05e-9, blockProduct = 1e-10;
/// How many times as long a block takes whose work does not fit in shared memory.
constexpr double spillFactor = 2.5;
constexpr size_t sharedBytes = 227 << 10;

int log2Of(int powerOfTwo) { return std::countr_zero(unsigned(powerOfTwo)); }

RingShape shapeOf(const SecretParameters &ring, RingBackend backend, Gadget mask, Gadget body,
                  Limbs limbs = {}) {
  if (backend != RingBackend::Fft)
    limbs = limbsInPlaceOf(backend, ring, mask, body);
  return {log2Of(ring.degree),
          ring.rank + 1,
          limbs.count,
          limbs.upperBits,
          {mask.baseLog, mask.levels},
          {body.baseLog, body.levels}};
}

double blockSeconds(const RingShape &ring) {
  double seconds = blockFixed + ring.degree() * ((ring.rows() + ring.columns()) * blockTransform +
                                                 ring.rows() * ring.columns() * blockProduct);
  return BlockMemory(ring, nullptr, sharedBytes).spilled > 0 ? spillFactor * seconds : seconds;
}

/// Of a step in a rotation: alone, and for a batch that has one for each multiprocessor.
struct StepSeconds {
  double alone, full;
};

StepSeconds cmuxSeconds(const RingShape &ring) {
  const KernelFacts *together = teamsFor(ring, false), *spread = teamsFor(ring, true);
  if (!together && !spread)
    return {blockSeconds(ring), blockSeconds(ring)};
  auto secondsOf = [&](const KernelFacts *teams) {
    const TeamCosts *costs = std::ranges::find(teamCosts, teams->kernel, &TeamCosts::kernel);
    assert(costs != std::end(teamCosts));
    // Every team waits for the one with the most levels.
    return costs->first + (std::max(ring.mask.levels, ring.body.levels) - 1) * costs->further;
  };
  return {secondsOf(spread ? spread : together),
          together ? secondsOf(together) : ring.parts * secondsOf(spread)};
}

/// Some products with matrices, of which so many must follow one another, each with the sums before
/// it.
double productSeconds(const RingShape &ring, double count, double depth, int launchesEach) {
  double each = blockSeconds(ring);
  return depth * launchesEach * launch + std::max(depth, count / gpuWidth) * each +
         std::min(depth, count / gpuWidth) * each / 2;
}

double traceSeconds(const RingShape &ring, double automorphisms, double batches) {
  return productSeconds(ring, automorphisms, batches * ring.degreeLog, 2);
}

/// A batch, or as much of one as fills the GPU, counts once in the work of the busiest thread.
double rowsSeconds(double words, double batches, double count) {
  return batches * (3 * launch + 8 * words * keyByte) + count * words * 3 * keyProduct;
}

} // namespace

double rotationSeconds(const KeyLoad &load, int smallDimension, const SecretParameters &ring,
                       const RotationParameters &rotation) {
  RingShape shape = shapeOf(rotation.encryptedUnder(ring), rotation.backend, rotation.mask,
                            rotation.body, rotation.limbs);
  StepSeconds step = cmuxSeconds(shape);
  double steps = rotation.products(smallDimension);
  if (!rotation.isGinx()) {
    step = {blockSeconds(shape), blockSeconds(shape)};
    steps += rotation.isUnfolded() ? steps * shape.rows() * (1 << rotation.window) / 4
                                   : automorphismCount(smallDimension, ring.degree, rotation).mean;
  }
  double total = load.total, rounds = load.count;
  if (int rows = shape.parts * rotation.monomial.levels; rows > 0) {
    total = (load.count - load.repeats) / load.count * total * rows;
    rounds = std::max(rounds, total / gpuWidth);
  }
  return 3 * launch * load.count +
         steps * (rounds * step.alone + total / gpuWidth * (step.full - step.alone));
}

double keySwitchSeconds(const KeyLoad &load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget, KeySwitchKind kind) {
  double words = double(ring.dimension()) * gadget.levels * (small.dimension() + small.degree);
  double bytes = words * small.log2Modulus / 8;
  double each = kind == KeySwitchKind::Lookup ? words * lookupWord : words * keyProduct;
  return load.count * (3 * launch + bytes / small.degree * keyByte) + load.total * each;
}

double packingSeconds(const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes) {
  const Workload::Totals &all = work.totals;
  if (packing.kind == PackingKind::BaseAware)
    return rowsSeconds(double(ring.dimension()) * packing.gadget.levels *
                           (ring.dimension() + ring.degree),
                       work.packings, all.packedEntries);
  return 3 * launch * work.packings +
         traceSeconds(shapeOf(ring, packing.backend, packing.gadget, {}, packing.limbs),
                      all.packings * log2Of(ring.degree / boxes) + all.packedEntries,
                      work.packings);
}

double ggswSeconds(const Workload &work, const SecretParameters &ring, const GgswParameters &key) {
  const Workload::Totals &all = work.totals;
  RingShape bit = shapeOf(ring, key.backend, key.gadget, key.gadget);
  auto tracing = [&](double traces, double merges, double batches, double switches) {
    return traceSeconds(shapeOf(ring, key.backend, key.conversion, {}, key.limbs),
                        traces * bit.degreeLog + merges, batches) +
           productSeconds(shapeOf(ring, key.backend, key.schemeSwitch, {}), switches * ring.rank,
                          batches, 1);
  };
  if (key.kind == GgswKind::Product)
    return tracing(2 * all.products, 2 * all.merges, work.products, all.products) +
           productSeconds(shapeOf(ring, key.backend, {}, key.gadget, key.limbs),
                          all.products * (bit.parts + 1), 2 * work.products, 2);
  double levels = all.ggsws * key.gadget.levels, seconds = 0;
  if (key.kind == GgswKind::Trace)
    seconds = tracing(levels, 0, work.ggsws, levels);
  else if (key.kind == GgswKind::KeySwitch)
    seconds = rowsSeconds(double(conversionBodyBytes(ring, key)) / sizeof(Torus) * bit.parts,
                          2 * work.ggsws, levels);
  return seconds + all.givenGgsws * bit.rows() * bit.words() * inputWord +
         productSeconds(bit, all.ggsws + all.givenGgsws, work.ggsws + work.givenGgsws, 1) +
         productSeconds(bit, all.cmuxes + all.coefficients / ring.degree, all.cmuxDepth, 1);
}

double linearSeconds(const Workload &work, const SecretParameters &ring) {
  const Workload::Totals &all = work.totals;
  return work.batches * 2 * launch +
         ring.dimension() * ((all.terms + 3 * all.outputs) * sumWord + all.inputs * inputWord);
}

} // namespace lutc::gpu
