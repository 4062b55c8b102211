#include "compiler/Planner/Costs.h"

#include <algorithm>
#include <bit>

namespace lutc {
namespace {

/// How many ciphertexts the runtime takes through a key in one pass.
constexpr size_t passSize = 8;

size_t divideUp(size_t a, size_t b) { return (a + b - 1) / b; }

void addLoad(KeyLoad &load, size_t count, unsigned threads) {
  size_t share = divideUp(count, threads);
  load.count += share;
  load.passes += divideUp(share, passSize);
}

/// Decomposing into `rows` polynomials, multiplying them by a key and transforming back.
double productSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                      int rows) {
  int depth = std::countr_zero(unsigned(ring.degree)), columns = ring.rank + 1;
  double transform = costs.transform * depth + costs.largeTransform * std::max(depth - 11, 0);
  double seconds = ring.degree * ((rows + columns) * transform + rows * columns * costs.product);
  return backend == RingBackend::Fftw ? costs.fftwFactor * seconds : seconds;
}

} // namespace

void Workload::add(const BatchWork &batch, unsigned threads) {
  for (size_t set = 0; set < rotations.size(); ++set) {
    addLoad(rotations[set], batch.rotations[set], threads);
    addLoad(keySwitches[set], batch.keySwitches[set], threads);
  }
  if (batch.packings > 0) {
    double share = divideUp(batch.packings, threads);
    packings += share;
    packedEntries += share * batch.packedEntries / batch.packings;
  }
  terms += double(batch.terms) / std::clamp<size_t>(batch.rotations[0], 1, threads);
}

double rotationSeconds(const Costs &costs, KeyLoad load, int smallDimension,
                       const SecretParameters &ring, const RotationParameters &rotation) {
  int rows = ring.rank * rotation.mask.levels + rotation.body.levels;
  double keyBytes = 8.0 * rows * (ring.rank + 1) * ring.degree;
  return smallDimension * (load.count * productSeconds(costs, ring, rotation.backend, rows) +
                           load.passes * keyBytes * costs.rotationKeyByte);
}

double keySwitchSeconds(const Costs &costs, KeyLoad load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget) {
  double keyBytes = small.log2Modulus / 8.0 * ring.dimension() * gadget.levels * small.dimension();
  return keyBytes * (load.count * costs.keySwitchByte + load.passes * costs.keySwitchPassByte);
}

double packingSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes) {
  double automorphisms = work.packedEntries + work.packings * std::log2(ring.degree / boxes);
  return automorphisms *
         (productSeconds(costs, ring, packing.backend, ring.rank * packing.gadget.levels) +
          4 * ring.dimension() * costs.word);
}

double linearSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring) {
  return work.terms * ring.dimension() * costs.word;
}

double totalSeconds(const Costs &costs, const Workload &work, const KeyParameters &keys,
                    int boxes) {
  const SecretParameters &ring = keys.secrets[0];
  double seconds = linearSeconds(costs, work, ring);
  for (size_t set = 0; set < keys.rotations.size(); ++set) {
    const SecretParameters &small = keys.secrets[keys.rotations[set].from];
    seconds +=
        rotationSeconds(costs, work.rotations[set], small.dimension(), ring, keys.rotations[set]) +
        keySwitchSeconds(costs, work.keySwitches[set], ring, small, keys.keySwitches[set].gadget);
  }
  for (const PackingParameters &packing : keys.packings)
    seconds += packingSeconds(costs, work, ring, packing, boxes);
  return seconds;
}

} // namespace lutc
