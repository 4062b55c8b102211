// Step s (from 1 to log N) uses X -> X^(2^s + 1), which among the multiples of N/2^s keeps the even
// ones and negates the odd ones. So half a ciphertext plus its own image has the odd ones cleared,
// and a second ciphertext can take their place. The first log P steps merge the entries in this
// way, and the rest clear the gaps between them. Halving at every step, rather than dividing by N
// once, keeps the earlier steps' noise from being doubled by each later one.
//
// See Guimarães, "Accelerating FHE for arbitrary computation", section 4.1.7.
#include "runtime/bootstrap/PackTrace.h"

#include "runtime/bootstrap/Extraction.h"
#include "runtime/ring/Loops.h"
#include "runtime/ring/Polynomial.h"

#include <algorithm>
#include <bit>

namespace lutc {
namespace {

struct Packer {
  std::span<const LweView> entries;
  const PreparedMatrices &keys;
  TraceScratch &scratch;
  const Ring &ring = *keys.ring;
  size_t degree = ring.degree;

  /// Slots 0 and 1 are for one step's own use; slot s + 1 holds the odd input of step s.
  GlweRef slot(size_t index) const {
    return std::span(scratch.stack).subspan(index * ring.glweWords(), ring.glweWords());
  }

  /// Halving leaves each coefficient in doubt by 1/2. Adding the image doubles or cancels that at
  /// the multiples of N/2^step, and later steps clear all other coefficients.
  void clearOddMultiples(GlweRef glwe, int step) const {
    // Signed, so that the digits have no mean: one would swamp the transform's precision.
    halve(glwe);
    GlweRef image = slot(0);
    ring.load(scratch.accumulator, glwe);
    ring.automorphism(scratch.accumulator, (1u << step) + 1, keys[step - 1], scratch.ring);
    ring.store(image, scratch.accumulator);
    addMultiple(glwe, image.data(), 1);
  }

  /// Puts entry first + i * spacing at coefficient i * N/2^steps, for each i below 2^steps.
  void merge(GlweRef out, size_t first, size_t spacing, int steps) const {
    if (steps == 0)
      return embed(out, entries[first]);
    merge(out, first, 2 * spacing, steps - 1);
    if (first + spacing >= entries.size())
      return clearOddMultiples(out, steps);

    GlweRef odd = slot(steps + 1), shifted = slot(1);
    merge(odd, first + spacing, 2 * spacing, steps - 1);
    multiplyByMonomial(shifted, odd, degree, degree >> steps);
    addMultiple(out, shifted.data(), -1);
    clearOddMultiples(out, steps);
    addMultiple(out, shifted.data(), 1);
  }

  /// Puts entry i at coefficient iN/places, and 0 everywhere else.
  void place(GlweRef out, size_t places) const {
    int treeSteps = std::countr_zero(places);
    merge(out, 0, 1, treeSteps);
    for (int step = treeSteps + 1; step <= int(keys.count); ++step)
      clearOddMultiples(out, step);
  }

  /// Multiplies by X^(-width/2) + ... + X^(width/2 - 1), as a running sum.
  void spread(GlweRef out, GlweView in, size_t width) const {
    for (size_t start = 0; start < in.size(); start += degree) {
      auto coefficient = [&](size_t j) {
        Torus value = in[start + (j & (degree - 1))];
        return j & degree ? -value : value;
      };
      Torus sum = 0;
      for (size_t i = 0; i < width; ++i)
        sum += coefficient(i - width / 2);
      for (size_t j = 0; j < degree; ++j) {
        sum += coefficient(j + width / 2) - coefficient(j - width / 2);
        out[start + j] = sum;
      }
    }
  }
};

} // namespace

TraceScratch::TraceScratch(const PreparedMatrices &automorphisms)
    : accumulator(automorphisms.ring->makeAccumulator()),
      ring(automorphisms.ring->makeScratch(automorphisms.gadget)),
      stack((automorphisms.count + 2) * automorphisms.ring->glweWords()) {}

void trace(GlweRef out, std::span<const LweView> entries, const PreparedMatrices &automorphisms,
           TraceScratch &scratch, size_t leastPlaces) {
  Packer{entries, automorphisms, scratch}.place(
      out, std::bit_ceil(std::max(entries.size(), leastPlaces)));
}

void packTrace(GlweRef out, std::span<const LweView> entries, int boxes, const PackingKey &key,
               TraceScratch &scratch) {
  Packer packer{entries, key.automorphisms, scratch};
  GlweRef sparse = packer.slot(key.automorphisms.count + 1);
  packer.place(sparse, boxes);
  packer.spread(out, sparse, key.secret.degree / boxes);
}

} // namespace lutc
