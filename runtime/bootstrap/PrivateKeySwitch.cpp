// A key switch from LWE to GLWE that also multiplies by a secret polynomial, once for each row of a
// GGSW level. All levels share one pass over the key, which is hundreds of megabytes.
//
// See Guimarães, "Accelerating FHE for arbitrary computation", Algorithm 23.
#include "runtime/bootstrap/PrivateKeySwitch.h"

#include "runtime/core/Decompose.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/bootstrap/PrivateKeySwitch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void addKeyRows(Torus *sums, const Torus *digits, const GgswKey &key) {
  constexpr hn::CappedTag<Torus, 8> tag;
  size_t rowWords = key.ring->glweWords(), words = lweWords(key.secret);
  size_t levels = key.parameters.gadget.levels, places = key.parameters.conversion.levels;
  const auto *row = key.rows.data<Torus>();
  for (size_t word = 0; word < words; ++word)
    for (int part = 0; part <= key.secret.rank; ++part)
      for (size_t place = 0; place < places; ++place, row += rowWords)
        for (size_t level = 0; level < levels; ++level) {
          auto digit = hn::Set(tag, digits[(level * words + word) * places + place]);
          Torus *sum = sums + (part * levels + level) * rowWords;
          for (size_t j = 0; j < rowWords; j += hn::Lanes(tag))
            hn::StoreU(hn::Add(hn::LoadU(tag, sum + j), hn::Mul(digit, hn::Load(tag, row + j))),
                       tag, sum + j);
        }
}

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(addKeyRows);

void switchPrivately(std::span<Torus> rows, std::span<const LweView> levels, const GgswKey &key,
                     std::span<Torus> digits) {
  Gadget gadget = key.parameters.conversion;
  Torus *next = digits.data();
  for (LweView level : levels) {
    // The key holds the body's row too, so the body is cut up like a mask of one word.
    std::array<Torus, 2> body{decompose(next, level, gadget)};
    next += level.size() * gadget.levels;
    decompose(next - gadget.levels, body, gadget);
  }
  std::ranges::fill(rows, 0);
  HWY_DYNAMIC_DISPATCH(addKeyRows)(rows.data(), digits.data(), key);
}

} // namespace lutc
#endif
