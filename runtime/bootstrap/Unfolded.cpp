// `unfolded`: several bits of the secret for each external product. The key has a GGSW ciphertext
// for each pattern of those bits, and all but one encrypt 0. So their sum, each times the monomial
// that its pattern would turn by, encrypts the right monomial.
//
// That sum does not depend on the table, so tables with one selector share it, which is
// `multi-value-unfolded`. See Guimarães, "Accelerating FHE for arbitrary computation", Alg. 24
// and 25.
#include "runtime/bootstrap/Turning.h"
#include "runtime/model/KeySize.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/bootstrap/Unfolded.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Adds the words, or with a `flip` of all ones their negatives.
HWY_INLINE void addRun(Torus *out, const Torus *in, size_t count, Torus flip) {
  constexpr hn::ScalableTag<Torus> tag;
  auto flips = hn::Set(tag, flip);
  size_t j = 0;
  for (; j + hn::Lanes(tag) <= count; j += hn::Lanes(tag))
    hn::StoreU(hn::LoadU(tag, out + j) + (hn::LoadU(tag, in + j) ^ flips) - flips, tag, out + j);
  for (; j < count; ++j)
    out[j] += (in[j] ^ flip) - flip;
}

/// Polynomial i of `terms` lies `i * stride` words on. The first exponent is 0.
void sumTurned(std::span<Torus> out, const Torus *terms, size_t stride,
               std::span<const uint32_t> exponents) {
  size_t degree = out.size();
  std::copy_n(terms, degree, out.begin());
  for (uint32_t exponent : exponents.subspan(1)) {
    terms += stride;
    size_t shift = exponent & (degree - 1);
    Torus flip = exponent & degree ? ~Torus{0} : 0;
    addRun(out.data() + shift, terms, degree - shift, flip);
    addRun(out.data(), terms + degree - shift, shift, ~flip);
  }
}

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(sumTurned);

/// Prepares the matrix of one step, whose exponents are `own`.
static void combine(const Pass &pass, size_t step, std::span<const uint32_t> own) {
  // A pattern with a bit past the end of the secret is never the right one.
  std::array<uint32_t, 1 << maxUnfolding> all{};
  std::span<uint32_t> exponents = std::span(all).first(size_t{1} << own.size());
  for (size_t pattern = 1; pattern < exponents.size(); ++pattern)
    exponents[pattern] = exponents[pattern & (pattern - 1)] + own[std::countr_zero(pattern)];

  const Ring &ring = pass.ring;
  GlweGadget gadget = pass.key.ggsws.gadget;
  size_t matrixWords = gadget.rows(ring.rank) * ring.glweWords();
  const Torus *terms =
      pass.key.patterns.data<Torus>() + (step << pass.key.parameters.window) * matrixWords;
  std::span<Torus> sum = pass.scratch.table;
  for (int row = 0; row < gadget.rows(ring.rank); ++row) {
    for (size_t start = 0; start < sum.size(); start += ring.degree, terms += ring.degree)
      HWY_DYNAMIC_DISPATCH(sumTurned)(sum.subspan(start, ring.degree), terms, matrixWords,
                                      exponents);
    ring.prepareRow(pass.scratch.combined.data(), gadget, row, sum, pass.scratch.ring);
  }
}

/// The matrices are summed as spectra, so two bits share one pair of transforms and no more are
/// made.
static void turnByPairs(const Pass &pass) {
  const PreparedMatrices &patterns = pass.key.ggsws;
  size_t share = 4 * patterns.stride / pass.count, dimension = pass.key.from.dimension();
  for (size_t bit = 0; bit < dimension; bit += 2) {
    const std::byte *next = patterns[(2 * bit + 4) % patterns.count].data;
    for (size_t i = 0; i < pass.count; ++i) {
      std::span<const uint32_t> own = pass.exponentsOf(i);
      pass.ring.multiplyByPatterns(pass.scratch.accumulators[i], patterns[2 * bit],
                                   {own[bit], bit + 1 < dimension ? own[bit + 1] : 0},
                                   pass.scratch.ring, {next + i * share, share});
    }
  }
}

void turnUnfolded(const Pass &pass) {
  if (pass.key.parameters.sumsSpectra())
    return turnByPairs(pass);
  size_t window = pass.key.parameters.window, dimension = pass.key.from.dimension();
  for (size_t first = 0; first < dimension; first += window) {
    auto partOf = [&](size_t i) {
      return pass.exponentsOf(i).subspan(first, std::min(window, dimension - first));
    };
    for (size_t i = 0; i < pass.count; ++i) {
      if (i == 0 || !std::ranges::equal(partOf(i), partOf(i - 1)))
        combine(pass, first / window, partOf(i));
      pass.ring.externalProduct(pass.scratch.accumulators[i],
                                {pass.scratch.combined.data(), pass.key.ggsws.gadget},
                                pass.scratch.ring);
    }
  }
}

} // namespace lutc
#endif
