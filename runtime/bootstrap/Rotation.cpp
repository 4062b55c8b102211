// What all kinds of rotation share: the modulus switch, the starting table, and batches.
#include "runtime/bootstrap/Turning.h"
#include "runtime/core/ModulusSwitch.h"
#include "runtime/ring/Polynomial.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace lutc {

/// A batch's accumulators should stay in the second-level cache, beside two steps of the key.
constexpr size_t accumulatorBudget = 512 << 10;
constexpr size_t largestBatch = 16;

static GlweGadget monomialGadget(const RotationKey &key) {
  return {key.parameters.monomial, key.parameters.monomial};
}

RotationScratch::RotationScratch(const RotationKey &key)
    : ring(key.ggsws.ring->makeScratch(key.ggsws.gadget)), table(key.ggsws.ring->glweWords()) {
  const Ring &maker = *key.ggsws.ring;
  accumulators.push_back(maker.makeAccumulator());
  size_t batch =
      std::clamp<size_t>(accumulatorBudget / accumulators[0].memory.size(), 4, largestBatch);
  while (accumulators.size() < batch)
    accumulators.push_back(maker.makeAccumulator());
  exponents.resize(batch * lweWords(key.from));
  if (key.parameters.kind == RotationKind::Unfolded)
    combined = Buffer(maker.matrixBytes(key.ggsws.gadget));
  if (key.parameters.usesAutomorphisms())
    planWalks(*this, key);
  if (key.parameters.monomial.levels > 0) {
    monomialOf.reserve(key.from.dimension());
    monomial = Buffer(maker.matrixBytes(monomialGadget(key)));
    monomialRing = maker.makeScratch(monomialGadget(key));
  }
}

/// Writes the table times X^-body. A clear table's box 0 is centred on coefficient 0, as a packed
/// table's is.
static void startingTable(GlweRef out, const RotationJob &job, size_t degree, size_t body) {
  if (job.boxes.empty()) {
    assert(job.encryptedTable.size() == out.size());
    return multiplyByMonomial(out, job.encryptedTable, degree, 2 * degree - body);
  }
  assert(std::has_single_bit(job.boxes.size()) && job.boxes.size() <= degree / 2);
  size_t width = degree / job.boxes.size() * job.stride;
  int widthLog = std::countr_zero(width);
  std::ranges::fill(out.first(out.size() - degree), 0);
  std::span<Torus> polynomial = out.last(degree);
  for (size_t j = 0; j < degree; ++j) {
    size_t position = j + body + width / 2;
    Torus value =
        job.boxes[((position & (degree - 1)) >> widthLog) * job.stride + (j & (job.stride - 1))];
    polynomial[j] = position & degree ? -value : value;
  }
}

/// A bare table's digits have their energy at low frequencies, where the secret would magnify the
/// first step's errors hundreds of times. Adding a zero makes them uniform.
static void loadTable(const Pass &pass, size_t index) {
  std::ranges::transform(pass.scratch.table, pass.key.zero, pass.scratch.table.begin(),
                         std::plus());
  pass.ring.load(pass.scratch.accumulators[index], pass.scratch.table);
}

/// Returns the exponent of the body.
static uint32_t switchSelector(const Pass &pass, size_t index, const RotationJob &job) {
  assert(job.out.size() == pass.ring.glweWords());
  std::span exponents(pass.exponentsOf(index).data(), lweWords(pass.key.from));
  switchModulus(exponents, job.selector, pass.key, job.stride);
  return exponents.back();
}

static void turn(const Pass &pass) {
  if (pass.key.parameters.isGinx())
    turnByCmuxes(pass);
  else if (pass.key.parameters.usesAutomorphisms())
    turnByAutomorphisms(pass);
  else
    turnUnfolded(pass);
}

/// Calls `run(first, pass)` for the fewest passes that take `count` accumulators, all about equal.
static void forEachPass(size_t count, const RotationKey &key, RotationScratch &scratch, auto run) {
  size_t batch = scratch.accumulators.size(), first = 0;
  for (size_t passes = (count + batch - 1) / batch; passes > 0; --passes) {
    Pass pass{(count - first) / passes, key, scratch};
    run(first, pass);
    first += pass.count;
  }
}

/// `multi-value-ggsw`: turning the rows of a trivial GGSW ciphertext of 1 makes it one of the
/// selector's monomial. See Guimarães, "Accelerating FHE for arbitrary computation", section 4.1.6.
static void makeMonomial(const RotationKey &key, RotationScratch &scratch) {
  GlweGadget gadget = monomialGadget(key);
  size_t levels = gadget.mask.levels;
  forEachPass(gadget.rows(key.to.rank), key, scratch, [&](size_t first, const Pass &pass) {
    for (size_t i = 0; i < pass.count; ++i) {
      std::ranges::copy(scratch.monomialOf, pass.exponentsOf(i).begin());
      std::ranges::fill(scratch.table, 0);
      scratch.table[(first + i) / levels * key.to.degree] =
          gadget.mask.weight(int((first + i) % levels));
      loadTable(pass, i);
    }
    turn(pass);
    for (size_t i = 0; i < pass.count; ++i) {
      pass.ring.store(scratch.table, scratch.accumulators[i]);
      pass.ring.prepareRow(scratch.monomial.data(), gadget, int(first + i), scratch.table,
                           scratch.monomialRing);
    }
  });
}

static void rotateByMonomial(const RotationJob &job, const Pass &pass) {
  RotationScratch &scratch = pass.scratch;
  uint32_t body = switchSelector(pass, 0, job);
  if (std::span exponents = pass.exponentsOf(0);
      !std::ranges::equal(exponents, scratch.monomialOf)) {
    scratch.monomialOf.assign(exponents.begin(), exponents.end());
    makeMonomial(pass.key, scratch);
  }
  startingTable(scratch.table, job, pass.ring.degree, body);
  loadTable(pass, 0);
  pass.ring.externalProduct(scratch.accumulators[0],
                            {scratch.monomial.data(), monomialGadget(pass.key)},
                            scratch.monomialRing);
  pass.ring.store(job.out, scratch.accumulators[0]);
}

void blindRotate(std::span<const RotationJob> jobs, const RotationKey &key,
                 RotationScratch &scratch) {
  if (key.parameters.monomial.levels > 0) {
    for (const RotationJob &job : jobs)
      rotateByMonomial(job, {1, key, scratch});
    return;
  }
  forEachPass(jobs.size(), key, scratch, [&](size_t first, const Pass &pass) {
    for (size_t i = 0; i < pass.count; ++i) {
      const RotationJob &job = jobs[first + i];
      startingTable(scratch.table, job, pass.ring.degree, switchSelector(pass, i, job));
      loadTable(pass, i);
    }
    turn(pass);
    for (size_t i = 0; i < pass.count; ++i)
      pass.ring.store(jobs[first + i].out, scratch.accumulators[i]);
  });
}

} // namespace lutc
