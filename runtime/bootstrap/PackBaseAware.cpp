// A key switch from LWE to GLWE. Each row of the key holds its share of the secret in all N/P
// coefficients of a box, so an entry's digits times the rows fill the box with the entry's phase.
// The digits are scalars, and no error is added up over the box as it is in `pack-trace`.
//
// See Guimarães, "Accelerating FHE for arbitrary computation", Algorithm 10. That has a key for
// each of the P boxes. Ours has only box 0's, and adds entry j's products jN/P coefficients further
// on, which multiplies the rows by X^(jN/P). The key is P times smaller for the same arithmetic.
// The variance is the same too, since each entry brings other coefficients of a row's noise to any
// one coefficient of the table.
#include "runtime/bootstrap/PackBaseAware.h"

#include "runtime/core/Decompose.h"

#include <algorithm>
#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/bootstrap/PackBaseAware.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A few rows at a time, each vector of the key is loaded once and serves all the entries.
void addShiftedRows(BaseAwareScratch &scratch, size_t entries, const PackingKey &key) {
  constexpr size_t groupRows = 8;
  constexpr hn::CappedTag<Torus, 8> tag;
  size_t degree = key.secret.degree, parts = key.secret.rank + 1, rowWords = parts * degree;
  size_t rows = size_t(key.secret.dimension()) * key.parameters.gadget.levels;
  size_t width = degree / key.parameters.boxes;
  const auto *words = key.rows.data<Torus>();
  const Torus *allDigits = scratch.digits.data();
  auto *sums = scratch.sums.data<Torus>();

  for (size_t first = 0; first < rows; first += groupRows)
    for (size_t word = 0; word < rowWords; word += hn::Lanes(tag)) {
      hn::Vec<decltype(tag)> column[groupRows];
#pragma GCC unroll 8
      for (size_t row = 0; row < groupRows; ++row)
        column[row] = hn::Load(tag, words + (first + row) * rowWords + word);
      // Each whole polynomial before this word takes twice the room in the sums.
      Torus *place = sums + word + (word & -degree);
      const Torus *digits = allDigits + first;
      for (size_t entry = 0; entry < entries; ++entry, place += width, digits += rows) {
        auto sum = hn::LoadU(tag, place);
#pragma GCC unroll 8
        for (size_t row = 0; row < groupRows; ++row)
          sum = hn::Add(sum, hn::Mul(hn::Set(tag, digits[row]), column[row]));
        hn::StoreU(sum, tag, place);
      }
    }
}

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(addShiftedRows);

static size_t rowCount(const PackingKey &key) {
  return size_t(key.secret.dimension()) * key.parameters.gadget.levels;
}

BaseAwareScratch::BaseAwareScratch(const PackingKey &key)
    : digits(key.parameters.boxes * rowCount(key)), bodies(key.parameters.boxes),
      sums(2 * sizeof(Torus) * (key.secret.dimension() + key.secret.degree)) {}

void packBaseAware(GlweRef out, std::span<const LweView> entries, const PackingKey &key,
                   BaseAwareScratch &scratch) {
  size_t degree = key.secret.degree, width = degree / key.parameters.boxes;
  for (size_t j = 0; j < entries.size(); ++j) {
    assert(entries[j].size() == lweWords(key.secret));
    scratch.bodies[j] =
        decompose(&scratch.digits[j * rowCount(key)], entries[j], key.parameters.gadget);
  }

  auto *sums = scratch.sums.data<Torus>();
  std::fill_n(sums, 2 * out.size(), 0);
  HWY_DYNAMIC_DISPATCH(addShiftedRows)(scratch, entries.size(), key);

  // Box j starts half a box before coefficient jN/P, and X^(2N) is 1.
  std::span body(sums + 2 * (out.size() - degree), 2 * degree);
  for (size_t i = 0; i < entries.size() * width; ++i)
    body[(i - width / 2) % body.size()] += scratch.bodies[i / width];

  for (size_t start = 0; start < out.size(); start += degree)
    for (size_t i = 0; i < degree; ++i)
      out[start + i] = sums[2 * start + i] - sums[2 * start + degree + i];
}

} // namespace lutc
#endif
