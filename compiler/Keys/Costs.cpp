#include "compiler/Keys/Costs.h"

#include "compiler/Keys/GpuCosts.h"
#include "runtime/model/Generations.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Primes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace lutc {
namespace {

static_assert(minRingDegree << (Costs().transform.size() - 1) == maxRingDegree);

/// From about this many terms on, the runtime shares a batch's sums among threads, in strips of
/// which even the shortest ciphertext has this many.
constexpr double parallelTerms = 128, leastStrips = 4;
/// About where a large table is cut into diagrams that threads can share.
constexpr double coefficientsPerDiagram = 1 << 18;
/// Turning an accumulator is a plain copy, which takes this share of loading a leaf.
constexpr double turnInLeaves = 0.25;
/// An unfolded step reads its key in bursts, which hide less of the time to fetch it.
constexpr double patternFetchFactor = 1.25;

size_t divideUp(size_t a, size_t b) { return (a + b - 1) / b; }

/// The jobs of each batch, if so many run in so many turns.
size_t jobsAtOnce(double count, double turns) {
  return count > 0 ? std::max<size_t>(std::llround(count / turns), 1) : 0;
}

/// Each thread gets an equal share, and cuts it into the fewest passes, all of about one size.
void addLoad(KeyLoad &load, double count, size_t passSize, unsigned threads, double turns = 1,
             double repeats = 0) {
  size_t jobs = jobsAtOnce(count, turns);
  if (jobs == 0)
    return;
  double times = count / double(jobs);
  size_t share = divideUp(jobs, threads), passes = divideUp(share, passSize);
  size_t size = share / passes, larger = share % passes;
  load.count += times * share;
  load.total += count;
  load.repeats += times * (share - divideUp(jobsAtOnce(count - repeats, times), threads));
  load.passes[size - 1] += times * (passes - larger);
  if (larger > 0)
    load.passes[size] += times * larger;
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

double passCount(const KeyLoad &load) {
  return std::reduce(load.passes.begin(), load.passes.end());
}

/// How many of a digit's rows some ciphertext of a pass chooses. The last is half as likely.
double rowsChosen(double multiples, double ciphertexts) {
  return multiples - (multiples - 1) * std::pow(1 - 1 / multiples, ciphertexts) -
         std::pow(1 - 0.5 / multiples, ciphertexts);
}

double wordsOf(const SecretParameters &ring) { return ring.dimension() + ring.degree; }

/// What `ntt16` adds to taking one table in or out.
double residueSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend) {
  return backend == RingBackend::Ntt16
             ? wordsOf(ring) * nttPrimesFor(ring.log2Sigma) * costs.nttWord
             : 0;
}

double arithmeticSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                         int transforms, int products) {
  if (backend == RingBackend::Ntt16) {
    // Karatsuba's method takes three products for every four.
    double each = std::max(1.0, 0.75 * ring.degree / nttLength);
    return ring.degree * nttPrimesFor(ring.log2Sigma) *
           (transforms * costs.nttTransform + products * each * costs.nttProduct);
  }
  int depth = std::countr_zero(unsigned(ring.degree));
  double transform = depth * costs.transform[depth - std::countr_zero(unsigned(minRingDegree))];
  double seconds = ring.degree * (transforms * transform + products * costs.product);
  return backend == RingBackend::Fftw ? costs.fftwFactor * seconds : seconds;
}

/// Decomposing into `rows` polynomials, multiplying them by a key and transforming back.
double productSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                      int rows, Limbs limbs = {}) {
  int columns = (ring.rank + 1) * limbs.count;
  double seconds = arithmeticSeconds(costs, ring, backend, rows + columns, rows * columns);
  if (backend != RingBackend::Ntt16)
    return seconds + limbs.isSplit() * ring.degree * (rows + columns) * costs.limbWord;
  // Under more than two primes, digits are mostly large enough to be in halves.
  int primes = nttPrimesFor(ring.log2Sigma);
  return seconds + ring.degree * primes * rows * (1 + (primes > 2)) * costs.nttDigit;
}

/// Transforming one row of a matrix.
double rowSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend) {
  return arithmeticSeconds(costs, ring, backend, ring.rank + 1, 0) +
         wordsOf(ring) * costs.ggswWord + residueSeconds(costs, ring, backend);
}

/// A product that first copies its operand.
double copyingSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                      int rows) {
  return productSeconds(costs, ring, backend, rows) + wordsOf(ring) * costs.cmuxWord;
}

/// `ntt16` permutes each polynomial of digits under each prime, and the body.
double permutationSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                          Gadget gadget) {
  double words =
      backend != RingBackend::Ntt16
          ? wordsOf(ring)
          : nttPrimesFor(ring.log2Sigma) * (ring.dimension() * gadget.levels + ring.degree);
  return words * costs.permutationWord;
}

/// Turning accumulators, whatever they hold.
double turningSeconds(const Costs &costs, const KeyLoad &load, int smallDimension,
                      const SecretParameters &ring, const RotationParameters &key) {
  int rows = key.rows(ring.rank), products = key.products(smallDimension);
  auto bytes = double(rotationMemoryBytes({.rank = smallDimension}, ring, key));
  double fetched = bytes * shareFromMemory(costs, bytes);
  if (key.isGinx())
    return passSeconds(load, products * productSeconds(costs, ring, key.backend, rows, key.limbs),
                       fetched * costs.rotationFetch);
  if (key.sumsSpectra())
    return passSeconds(load,
                       products * (productSeconds(costs, ring, key.backend, rows) +
                                   3.3 * rows * wordsOf(ring) * costs.product),
                       patternFetchFactor * fetched * costs.rotationFetch);
  double each = products * copyingSeconds(costs, ring, key.backend, rows);
  if (key.usesAutomorphisms())
    return load.count *
           (each + fetched * costs.walkFetch +
            automorphismCount(smallDimension, ring.degree, key).mean *
                (productSeconds(costs, ring, key.backend, ring.rank * key.mask.levels) +
                 permutationSeconds(costs, ring, key.backend, key.mask)));
  double combining = bytes / sizeof(Torus) * costs.unfoldedWord +
                     products * rows * rowSeconds(costs, ring, key.backend);
  return load.count * each + std::max(load.count - load.repeats, passCount(load)) * combining +
         passCount(load) * fetched * costs.walkFetch;
}

/// A step of a trace, or a scheme switch.
double switchSeconds(const Costs &costs, const SecretParameters &ring, RingBackend backend,
                     Gadget gadget, Limbs limbs = {}) {
  // A split accumulator has two planes to permute.
  return productSeconds(costs, ring, backend, ring.rank * gadget.levels, limbs) +
         (1 + limbs.isSplit()) * wordsOf(ring) * costs.packingWord +
         (backend == RingBackend::Ntt16 ? 2 * residueSeconds(costs, ring, backend) +
                                              permutationSeconds(costs, ring, backend, gadget)
                                        : 0);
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
  double load = wordsOf(ring) * costs.leafWord + residueSeconds(costs, ring, key.backend);
  double rows =
      levels * (arithmeticSeconds(costs, ring, key.backend, parts * key.limbs.count, 0) + load);
  double products = parts * (productSeconds(costs, ring, key.backend, levels, key.limbs) + load);
  return 2 * (work.products * steps + work.merges) *
             switchSeconds(costs, ring, key.backend, key.conversion, key.limbs) +
         work.products * (rows + products +
                          ring.rank * switchSeconds(costs, ring, key.backend, key.schemeSwitch));
}

} // namespace

void BatchWork::addProduct(size_t pairs, double count) {
  products += count;
  merges += count * double(std::bit_ceil(pairs) - std::bit_width(std::bit_ceil(pairs)));
}

void BatchWork::addDiagram(DiagramView view, size_t bits, size_t distances,
                           llvm::function_ref<bool(size_t bit)> isPublic, double count) {
  diagrams += count;
  diagramBits += count * double(bits);
  cmuxes += count * double(distances);
  leaves += count * isLeaf(view.root());
  for (Branch i = 0; i < view.size(); ++i) {
    DiagramView::Node node = view[i];
    double loads = isLeaf(node.low) + isLeaf(node.high) + (node.turn != 0) * turnInLeaves;
    cmuxes += count * !isPublic(node.bit);
    leaves += count * (isPublic(node.bit) ? loads / 2 : loads);
  }
}

void Workload::add(const BatchWork &batch, unsigned threads, double turns) {
  // How much of some work the busiest thread does, if it comes in so many equal jobs.
  auto busiestShare = [&](double count) {
    size_t jobs = jobsAtOnce(count, turns);
    return jobs == 0 ? 1 : double(divideUp(jobs, threads)) / jobs;
  };
  for (KeyRole role : keyRoles) {
    addLoad(rotations[role], batch.rotations[role], rotationPassSize, threads, turns,
            batch.repeats[role]);
    addLoad(keySwitches[role], batch.keySwitches[role], keySwitchPassSize, threads, turns);
  }
  addLoad(sharedPicks, batch.sharedPicks, rotationPassSize, threads, turns, batch.repeatedPicks);
  for (auto [quietness, count] : batch.lifts)
    addLoad(lifts[quietness], count, rotationPassSize, threads, turns);
  double productShare = busiestShare(batch.products);
  products += productShare * batch.products;
  merges += productShare * batch.merges;
  double packingShare = busiestShare(batch.packings);
  packings += packingShare * batch.packings;
  packedEntries += packingShare * batch.packedEntries;

  inputs += busiestShare(batch.inputs) * batch.inputs;
  ggsws += busiestShare(batch.ggsws) * batch.ggsws;
  givenGgsws += busiestShare(batch.givenGgsws) * batch.givenGgsws;
  double diagramShare =
      busiestShare(batch.diagrams + std::floor(batch.coefficients / coefficientsPerDiagram));
  cmuxes += diagramShare * batch.cmuxes;
  leaves += diagramShare * batch.leaves;
  coefficients += diagramShare * batch.coefficients;

  // An extraction runs with its rotation, and most sums with the key switch that reads them.
  auto total = [](const auto &byRole) { return std::reduce(byRole.begin(), byRole.end()); };
  double rotationShare = busiestShare(total(batch.rotations) + batch.diagrams);
  double strips = batch.terms >= parallelTerms * turns ? leastStrips : 1;
  terms += busiestShare(std::max(total(batch.keySwitches), strips * turns)) * batch.terms;
  taps += rotationShare * batch.taps;
  outputs += rotationShare * batch.outputs;
  batches += turns;

  totals.packings += batch.packings;
  totals.packedEntries += batch.packedEntries;
  totals.products += batch.products;
  totals.merges += batch.merges;
  totals.ggsws += batch.ggsws;
  totals.givenGgsws += batch.givenGgsws;
  totals.cmuxes += batch.cmuxes;
  totals.coefficients += batch.coefficients;
  totals.terms += batch.terms + batch.taps;
  totals.outputs += batch.outputs;
  totals.inputs += batch.inputs;
  if (batch.diagrams > 0)
    totals.cmuxDepth += batch.diagramBits / double(jobsAtOnce(batch.diagrams, turns));
}

double rotationSeconds(const Costs &costs, const KeyLoad &load, int smallDimension,
                       const SecretParameters &ring, const RotationParameters &rotation) {
  if (costs.device == Device::Cuda)
    return gpu::rotationSeconds(load, smallDimension, ring, rotation);
  if (rotation.monomial.levels == 0)
    return turningSeconds(costs, load, smallDimension, rotation.encryptedUnder(ring), rotation);
  int rows = (ring.rank + 1) * rotation.monomial.levels;
  KeyLoad ofRows;
  addLoad(ofRows, rows, rotationPassSize, 1, 1, rows - 1);
  return (load.count - load.repeats) *
             turningSeconds(costs, ofRows, smallDimension, ring, rotation) +
         load.count * (copyingSeconds(costs, ring, rotation.backend, rows) +
                       wordsOf(ring) * costs.packingWord);
}

double keySwitchSeconds(const Costs &costs, const KeyLoad &load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget, KeySwitchKind kind) {
  if (costs.device == Device::Cuda)
    return gpu::keySwitchSeconds(load, ring, small, gadget, kind);
  double digits = double(ring.dimension()) * gadget.levels, multiples = rowsPerDigit(gadget, kind);
  double bytes = digits * (small.dimension() + small.degree) * small.log2Modulus / 8;
  double seconds = load.count * digits * costs.keySwitchDigit;
  // Each ciphertext goes through the key as so many slices.
  double slices = small.degree, keyBytes = bytes / slices;
  // A rotation follows each key switch, and its key has at least one level.
  double cycleBytes =
      keyBytes * multiples + 8.0 * small.dimension() * (ring.rank + 1) * wordsOf(ring);
  double fetch = keyBytes * shareFromMemory(costs, cycleBytes) * costs.keySwitchFetch;
  for (size_t size = 1; size <= load.passes.size(); ++size) {
    if (load.passes[size - 1] == 0)
      continue;
    double passes = double(divideUp(size * small.degree, keySwitchMostSums));
    double count = size / passes, each = count * bytes * costs.keySwitchByte;
    if (kind == KeySwitchKind::Lookup)
      each =
          std::max(count * bytes * costs.lookupByte, rowsChosen(multiples, count * slices) * fetch);
    else
      each = kind == KeySwitchKind::Seeded ? each + keyBytes * costs.seededByte
                                           : std::max(each, fetch);
    seconds += load.passes[size - 1] * passes * each;
  }
  return seconds;
}

double packingSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes) {
  if (costs.device == Device::Cuda)
    return gpu::packingSeconds(work, ring, packing, boxes);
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
  double bytes =
      matrices * rows * wordsOf(ring) * preparedBytes(packing.backend, ring, packing.limbs);
  return work.packings * bytes * costs.packingFetch +
         automorphisms * switchSeconds(costs, ring, packing.backend, packing.gadget, packing.limbs);
}

double ggswSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                   const GgswParameters &key) {
  if (costs.device == Device::Cuda)
    return gpu::ggswSeconds(work, ring, key);
  if (key.kind == GgswKind::Product)
    return tensorSeconds(costs, work, ring, key);
  int rows = (ring.rank + 1) * key.gadget.levels;
  double row = rowSeconds(costs, ring, key.backend), polynomials = work.coefficients / ring.degree;
  return work.ggsws * (conversionSeconds(costs, ring, key) + rows * row) +
         work.givenGgsws * rows * (row + ring.dimension() * costs.inputWord) +
         (work.cmuxes + polynomials) * copyingSeconds(costs, ring, key.backend, rows) +
         (work.leaves + polynomials) *
             (wordsOf(ring) * costs.leafWord + residueSeconds(costs, ring, key.backend));
}

double linearSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring) {
  if (costs.device == Device::Cuda)
    return gpu::linearSeconds(work, ring);
  return work.batches * costs.batch +
         ring.dimension() * (work.terms * costs.termWord + work.taps * costs.tapWord +
                             work.outputs * costs.outputWord + work.inputs * costs.inputWord);
}

double totalSeconds(const Costs &costs, const Workload &work, const KeyParameters &keys,
                    const ZoneKeys &zone) {
  const SecretParameters &ring = keys.secrets[zone.secret];
  double seconds = linearSeconds(costs, work, ring);
  auto addRotations = [&](const KeyLoad &load, int position) {
    if (load.count == 0)
      return;
    const RotationParameters &key = keys.rotations.at(position);
    seconds += rotationSeconds(costs, load, keys.secrets[key.from].dimension(), ring, key);
  };
  for (KeyRole role : keyRoles) {
    addRotations(work.rotations[role], zone.sets[role].rotation);
    if (work.keySwitches[role].count == 0)
      continue;
    const KeySwitchParameters &key = keys.keySwitches.at(zone.sets[role].keySwitch);
    seconds += keySwitchSeconds(costs, work.keySwitches[role], ring, keys.secrets[key.to],
                                key.gadget, key.kind);
  }
  for (const auto &[quietness, load] : work.lifts)
    addRotations(load, zone.lifts.at(quietness));
  addRotations(work.sharedPicks, zone.sharedPicks);
  if (zone.packing != noKey)
    seconds += packingSeconds(costs, work, ring, keys.packings[zone.packing], zone.boxes());
  for (int position : {zone.bits, zone.products})
    if (position != noKey)
      seconds += ggswSeconds(costs, work, ring, keys.ggsws[position]);
  return seconds;
}

ZoneKeys rolesOf(const KeyParameters &keys, int secret, int boxes, int generation) {
  ZoneKeys zone{.secret = secret, .phaseBits = int(std::bit_width(unsigned(boxes)))};
  KeyCounts first = countsBefore(keys, generation), end = countsBefore(keys, generation + 1);
  std::vector<KeySet> sets;
  for (int i = first.keySwitches; i < end.keySwitches; ++i) {
    const KeySwitchParameters &keySwitch = keys.keySwitches[i];
    auto rotation = std::ranges::find(keys.rotations, keySwitch.to, &RotationParameters::from);
    if (keySwitch.from == secret && rotation != keys.rotations.end() && rotation->to == secret)
      sets.push_back({i, int(rotation - keys.rotations.begin())});
  }
  if (!sets.empty())
    zone.sets = {sets.front(), sets.size() > 1 ? sets[1] : KeySet(), sets.back()};
  for (int i = end.packings; i-- > first.packings;)
    if (keys.packings[i].secret == secret)
      zone.packing = i;
  for (int i = first.ggsws; i < end.ggsws; ++i)
    if (const GgswParameters &key = keys.ggsws[i]; key.secret == secret)
      (key.kind == GgswKind::Product ? zone.products : zone.bits) = i;
  return zone;
}

} // namespace lutc
