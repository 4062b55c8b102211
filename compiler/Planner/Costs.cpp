#include "compiler/Planner/Costs.h"

#include "runtime/model/KeySize.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lutc {
namespace {

static_assert(minRingDegree << (Costs().transform.size() - 1) == maxRingDegree);

/// From about this many terms on, the runtime shares a batch's sums among threads, in strips of
/// which even the shortest ciphertext has this many.
constexpr size_t parallelTerms = 128, leastStrips = 4;
/// About where a large table is cut into diagrams that threads can share.
constexpr double coefficientsPerDiagram = 1 << 18;

size_t divideUp(size_t a, size_t b) { return (a + b - 1) / b; }

/// Each thread gets an equal share, and cuts it into the fewest passes, all of about one size.
void addLoad(KeyLoad &load, size_t count, size_t passSize, unsigned threads) {
  if (count == 0)
    return;
  size_t share = divideUp(count, threads), passes = divideUp(share, passSize);
  size_t size = share / passes, larger = share % passes;
  load.count += share;
  load.passes[size - 1] += passes - larger;
  if (larger > 0)
    load.passes[size] += larger;
}

/// How much of some work the busiest thread does, if it comes in so many equal jobs.
double busiestShare(size_t jobs, unsigned threads) {
  return jobs == 0 ? 1 : double(divideUp(jobs, threads)) / jobs;
}

/// The kernels fetch the key while they compute, so a pass takes the longer of the two times.
double passSeconds(const KeyLoad &load, double computeEach, double fetch) {
  double seconds = load.count * computeEach;
  for (size_t size = 1; size <= load.passes.size() && size * computeEach < fetch; ++size)
    seconds += load.passes[size - 1] * (fetch - size * computeEach);
  return seconds;
}

/// Keys are read in a cycle, which pushes all of them out of a cache that is a little too small.
double shareFromMemory(const Costs &costs, double cycleBytes) {
  return std::clamp(cycleBytes / costs.cacheBytes - 0.5, 0.0, 1.0);
}

/// In memory, where each coefficient is a double.
double ringKeyBytes(int matrices, const SecretParameters &ring, int rows, Limbs limbs = {}) {
  return 8.0 * matrices * rows * (ring.rank + 1) * limbs.count * ring.degree;
}

double arithmeticSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                         int transforms, int products) {
  int depth = std::countr_zero(unsigned(ring.degree));
  double transform = depth * costs.transform[depth - std::countr_zero(unsigned(minRingDegree))];
  double seconds = ring.degree * (transforms * transform + products * costs.product);
  return backend == RingBackend::Fftw ? costs.fftwFactor * seconds : seconds;
}

/// Decomposing into `rows` polynomials, multiplying them by a key and transforming back.
double productSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                      int rows, Limbs limbs = {}) {
  int columns = (ring.rank + 1) * limbs.count;
  return arithmeticSeconds(costs, ring, backend, rows + columns, rows * columns) +
         (limbs.isSplit() ? ring.degree * (rows + columns) * costs.limbWord : 0);
}

/// A step of a trace, or a scheme switch.
double switchSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                     Gadget gadget, Limbs limbs = {}) {
  // A split accumulator has two planes to permute.
  return productSeconds(costs, ring, backend, ring.rank * gadget.levels, limbs) +
         (1 + limbs.isSplit()) * (ring.dimension() + ring.degree) * costs.packingWord;
}

/// From the levels of one bit to its rows.
double conversionSeconds(const Costs &costs, const SecretParameters &ring,
                         const GgswParameters &key) {
  if (key.kind == GgswKind::Trace)
    return key.gadget.levels *
           (std::countr_zero(unsigned(ring.degree)) *
                switchSeconds(costs, ring, key.backend, key.conversion, key.limbs) +
            ring.rank * switchSeconds(costs, ring, key.backend, key.schemeSwitch));
  double keyWords = double(conversionBodyBytes(ring, key)) / sizeof(Torus) * (ring.rank + 1);
  return keyWords * (costs.privateKeyWord + key.gadget.levels * costs.privateProduct);
}

double tensorSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                     const GgswParameters &key) {
  int levels = key.gadget.levels, parts = ring.rank + 1,
      steps = std::countr_zero(unsigned(ring.degree));
  double words = ring.dimension() + ring.degree;
  double rows = levels * (arithmeticSeconds(costs, ring, key.backend, parts * key.limbs.count, 0) +
                          words * costs.leafWord);
  double products = parts * (productSeconds(costs, ring, key.backend, levels, key.limbs) +
                             words * costs.leafWord);
  return 2 * (work.products * steps + work.merges) *
             switchSeconds(costs, ring, key.backend, key.conversion, key.limbs) +
         work.products * (rows + products +
                          ring.rank * switchSeconds(costs, ring, key.backend, key.schemeSwitch));
}

} // namespace

void BatchWork::addProduct(size_t pairs) {
  ++products;
  merges += std::bit_ceil(pairs) - std::bit_width(std::bit_ceil(pairs));
}

void KeyLoad::add(const KeyLoad &other) {
  count += other.count;
  std::ranges::transform(passes, other.passes, passes.begin(), std::plus());
}

void Workload::add(const BatchWork &batch, unsigned threads) {
  for (size_t key = 0; key < rotations.size(); ++key)
    addLoad(rotations[key], batch.rotations[key], rotationPassSize, threads);
  for (size_t key = 0; key < keySwitches.size(); ++key)
    addLoad(keySwitches[key], batch.keySwitches[key], keySwitchPassSize, threads);
  for (auto [quietness, count] : batch.lifts)
    addLoad(lifts[quietness], count, rotationPassSize, threads);
  double productShare = busiestShare(batch.products, threads);
  products += productShare * batch.products;
  merges += productShare * batch.merges;
  double packingShare = busiestShare(batch.packings, threads);
  packings += packingShare * batch.packings;
  packedEntries += packingShare * batch.packedEntries;

  inputs += divideUp(batch.inputs, threads);
  ggsws += divideUp(batch.ggsws, threads);
  givenGgsws += divideUp(batch.givenGgsws, threads);
  double diagramShare =
      busiestShare(batch.diagrams + size_t(batch.coefficients / coefficientsPerDiagram), threads);
  cmuxes += diagramShare * batch.cmuxes;
  leaves += diagramShare * batch.leaves;
  coefficients += diagramShare * batch.coefficients;

  // An extraction runs with its rotation, and most sums with the key switch that reads them.
  auto total = [](const auto &bySet) { return std::reduce(bySet.begin(), bySet.end()); };
  double rotationShare = busiestShare(total(batch.rotations) + batch.diagrams, threads);
  size_t sumJobs =
      std::max(total(batch.keySwitches), batch.terms >= parallelTerms ? leastStrips : 1);
  terms += busiestShare(sumJobs, threads) * batch.terms;
  taps += rotationShare * batch.taps;
  outputs += rotationShare * batch.outputs;
  ++batches;
}

double rotationSeconds(const Costs &costs, const KeyLoad &load, int smallDimension,
                       const SecretParameters &ring, const RotationParameters &rotation) {
  int rows = rotation.rows(ring.rank), cmuxes = rotation.cmuxes(smallDimension);
  double bytes = ringKeyBytes(cmuxes, ring, rows, rotation.limbs);
  return passSeconds(load,
                     cmuxes * productSeconds(costs, ring, rotation.backend, rows, rotation.limbs),
                     bytes * shareFromMemory(costs, bytes) * costs.rotationFetch);
}

double keySwitchSeconds(const Costs &costs, const KeyLoad &load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget) {
  double digits = double(ring.dimension()) * gadget.levels;
  double bytes = digits * small.dimension() * small.log2Modulus / 8;
  // A rotation follows each key switch, and its key has at least one level.
  double cycleBytes = bytes + ringKeyBytes(small.dimension(), ring, ring.rank + 1);
  return load.count * digits * costs.keySwitchDigit +
         passSeconds(load, bytes * costs.keySwitchByte,
                     bytes * shareFromMemory(costs, cycleBytes) * costs.keySwitchFetch);
}

double packingSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes) {
  if (packing.kind == PackingKind::BaseAware) {
    double keyWords =
        double(ring.dimension()) * packing.gadget.levels * (ring.dimension() + ring.degree);
    return keyWords *
           (work.packings * costs.baseAwareKeyWord + work.packedEntries * costs.baseAwareProduct);
  }
  // One for each node of the merging tree that has an entry below it, then those of the trace.
  double automorphisms = work.packings * std::countr_zero(unsigned(ring.degree / boxes));
  for (int nodes = 1; nodes < boxes; nodes *= 2)
    automorphisms += std::min(work.packings * nodes, work.packedEntries);
  int rows = ring.rank * packing.gadget.levels, matrices = std::countr_zero(unsigned(ring.degree));
  return work.packings * ringKeyBytes(matrices, ring, rows, packing.limbs) * costs.packingFetch +
         automorphisms * switchSeconds(costs, ring, packing.backend, packing.gadget, packing.limbs);
}

double ggswSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                   const GgswParameters &key) {
  if (key.kind == GgswKind::Product)
    return tensorSeconds(costs, work, ring, key);
  int rows = (ring.rank + 1) * key.gadget.levels;
  double words = ring.dimension() + ring.degree, polynomials = work.coefficients / ring.degree;
  double row =
      arithmeticSeconds(costs, ring, key.backend, ring.rank + 1, 0) + words * costs.ggswWord;
  return work.ggsws * (conversionSeconds(costs, ring, key) + rows * row) +
         work.givenGgsws * rows * (row + ring.dimension() * costs.inputWord) +
         (work.cmuxes + polynomials) *
             (productSeconds(costs, ring, key.backend, rows) + words * costs.cmuxWord) +
         (work.leaves + polynomials) * words * costs.leafWord;
}

double linearSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring) {
  return work.batches * costs.batch +
         ring.dimension() * (work.terms * costs.termWord + work.taps * costs.tapWord +
                             work.outputs * costs.outputWord + work.inputs * costs.inputWord);
}

double totalSeconds(const Costs &costs, const Workload &work, const KeyParameters &keys,
                    int boxes) {
  const SecretParameters &ring = keys.secrets[0];
  double seconds = linearSeconds(costs, work, ring);
  for (size_t i = 0; i < keys.rotations.size(); ++i)
    seconds +=
        rotationSeconds(costs, work.rotations[i], keys.secrets[keys.rotations[i].from].dimension(),
                        ring, keys.rotations[i]);
  for (size_t i = 0; i < keys.keySwitches.size(); ++i)
    seconds += keySwitchSeconds(costs, work.keySwitches[i], ring,
                                keys.secrets[keys.keySwitches[i].to], keys.keySwitches[i].gadget);
  for (const PackingParameters &packing : keys.packings)
    seconds += packingSeconds(costs, work, ring, packing, boxes);
  for (const GgswParameters &key : keys.ggsws)
    seconds += ggswSeconds(costs, work, ring, key);
  return seconds;
}

} // namespace lutc
