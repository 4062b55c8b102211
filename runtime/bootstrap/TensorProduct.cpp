// Guimarães, "Accelerating FHE for arbitrary computation", Alg. 18 and 19. Each side is packed into
// a polynomial, one of them backwards, so that one coefficient of their product is the whole sum.
//
// Before reduction modulo 1, a phase is its message and error plus an integer. So 2^bits times the
// product of two phases is the product of the messages, modulo 1, as long as words are read as
// signed reals throughout.
#include "runtime/bootstrap/TensorProduct.h"

#include "runtime/ring/Polynomial.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace lutc {

static GlweGadget bodyOnly(const GgswKey &key) { return {.body = key.parameters.gadget}; }

TensorScratch::TensorScratch(const GgswKey &key)
    : ggsw(key), matrix(key.automorphisms.ring->matrixBytes(bodyOnly(key))),
      ring(key.automorphisms.ring->makeScratch(bodyOnly(key))), left(glweWords(key.secret)),
      right(left), term(left), switched(left) {}

/// A signed real times 2^shift, modulo 1.
static Torus scaled(Torus word, int shift) {
  if (shift >= 0)
    return word << shift;
  return (int64_t(word) >> -shift) + (word >> (-shift - 1) & 1);
}

void tensorProduct(GlweRef out, std::span<const LweView> left, std::span<const LweView> right,
                   int bits, const GgswKey &key, TensorScratch &scratch) {
  // The trace's ring, which may be split.
  const Ring &ring = *key.automorphisms.ring;
  size_t degree = ring.degree, pairs = left.size();
  assert(key.parameters.hasTrace() && pairs == right.size() && pairs >= 1 && pairs <= degree / 2);
  GgswScratch &ggsw = scratch.ggsw;
  trace(scratch.left, left, key.automorphisms, *ggsw.trace);
  scratch.reversed.assign(right.rbegin(), right.rend());
  trace(scratch.term, scratch.reversed, key.automorphisms, *ggsw.trace);
  multiplyByMonomial(scratch.right, scratch.term, degree,
                     2 * degree - (pairs - 1) * (degree / std::bit_ceil(pairs)));

  Accumulator &accumulator = ggsw.trace->accumulator;
  Gadget gadget = key.parameters.gadget;
  for (int level = 0; level < gadget.levels; ++level) {
    int shift = bits - (level + 1) * gadget.baseLog;
    std::ranges::transform(scratch.right, scratch.term.begin(),
                           [=](Torus word) { return scaled(word, shift); });
    ring.prepareRow(scratch.matrix.data(), bodyOnly(key), level, scratch.term, scratch.ring);
  }

  // The left phase is its body less each mask times the secret. So each of those multiplies the
  // whole right ciphertext, and a scheme switch supplies the secret: that is the relinearisation.
  for (int part = ring.rank; part >= 0; --part) {
    std::copy_n(&scratch.left[part * degree], degree, &scratch.term[ring.rank * degree]);
    ring.load(accumulator, scratch.term);
    ring.externalProduct(accumulator, {scratch.matrix.data(), bodyOnly(key)}, scratch.ring);
    ring.store(part == ring.rank ? out : GlweRef(scratch.term), accumulator);
    if (part == ring.rank)
      continue;
    switchScheme(scratch.switched, scratch.term, part, key, ggsw);
    std::ranges::transform(out, scratch.switched, out.begin(), std::plus());
  }
}

} // namespace lutc
