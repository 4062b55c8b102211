// `ginx`: one CMUX for each bit of a binary secret. Many ciphertexts share each pass over the key,
// as in Lee, Kim and Shin, "Fast, Compact and Hardware-Friendly Bootstrapping in less than 3ms".
// `ginx-ternary` has a second CMUX for each coefficient, which turns the other way if that is -1.
#include "runtime/bootstrap/Rotation.h"
#include "runtime/core/ModulusSwitch.h"
#include "runtime/ring/Polynomial.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace lutc {

/// A batch's accumulators should stay in the second-level cache, beside two steps of the key.
constexpr size_t accumulatorBudget = 512 << 10;
constexpr size_t largestBatch = 16;

RotationScratch::RotationScratch(const RotationKey &key)
    : ring(key.bits.ring->makeScratch(key.bits.gadget)), table(key.bits.ring->glweWords()) {
  accumulators.push_back(key.bits.ring->makeAccumulator());
  size_t batch =
      std::clamp<size_t>(accumulatorBudget / accumulators[0].memory.size(), 4, largestBatch);
  while (accumulators.size() < batch)
    accumulators.push_back(key.bits.ring->makeAccumulator());
  exponents.resize(batch * lweWords(key.from));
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

static void rotateBatch(std::span<const RotationJob> jobs, const RotationKey &key,
                        RotationScratch &scratch) {
  const PreparedMatrices &bits = key.bits;
  const Ring &ring = *bits.ring;
  size_t words = lweWords(key.from);
  for (size_t i = 0; i < jobs.size(); ++i) {
    assert(jobs[i].out.size() == ring.glweWords());
    std::span<uint32_t> exponents = std::span(scratch.exponents).subspan(i * words, words);
    switchModulus(exponents, jobs[i].selector, int(ring.degree / jobs[i].stride),
                  key.from.distribution);
    for (uint32_t &exponent : exponents)
      exponent *= jobs[i].stride;
    startingTable(scratch.table, jobs[i], ring.degree, exponents.back());
    // A bare table's digits have their energy at low frequencies, where the secret would magnify
    // the first step's floating-point error hundreds of times. This makes them uniform.
    for (size_t j = 0; j < scratch.table.size(); ++j)
      scratch.table[j] += key.zero[j];
    ring.load(scratch.accumulators[i], scratch.table);
  }

  // Each ciphertext fetches its share of the next bit's matrix.
  size_t share = bits.stride / jobs.size();
  size_t isTernary = key.from.distribution == Distribution::Ternary;
  for (size_t bit = 0; bit < bits.count; ++bit) {
    const std::byte *next = bits[(bit + 1) % bits.count].data;
    for (size_t i = 0; i < jobs.size(); ++i) {
      unsigned exponent = scratch.exponents[i * words + (bit >> isTernary)];
      if (bit & isTernary)
        exponent = -exponent & (2 * ring.degree - 1);
      ring.cmux(scratch.accumulators[i], bits[bit], exponent, scratch.ring,
                {next + i * share, share});
    }
  }

  for (size_t i = 0; i < jobs.size(); ++i)
    ring.store(jobs[i].out, scratch.accumulators[i]);
}

void blindRotate(std::span<const RotationJob> jobs, const RotationKey &key,
                 RotationScratch &scratch) {
  size_t batch = scratch.accumulators.size();
  for (size_t passes = (jobs.size() + batch - 1) / batch; passes > 0; --passes) {
    size_t count = jobs.size() / passes;
    rotateBatch(jobs.first(count), key, scratch);
    jobs = jobs.subspan(count);
  }
}

} // namespace lutc
