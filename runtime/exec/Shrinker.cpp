#include "runtime/exec/Shrinker.h"

#include "runtime/base/Parallel.h"
#include "runtime/core/BitPacking.h"
#include "runtime/model/Shrinking.h"

namespace lutc {

Shrinker::Shrinker(const Encoding &result, const PreparedKeys &keys)
    : shrinking(result.shrinking), secret(keys.parameters.secrets[result.secret]) {
  if (!shrinking.isPacked)
    return;
  resultPackingKey(keys.parameters, result);
  automorphisms = &keys.packings.back().automorphisms;
  addWorkers();
}

void Shrinker::addWorkers() {
  while (workers.size() < size_t(threadCount()))
    workers.emplace_back(*automorphisms);
}

void Shrinker::pack(std::span<Torus> out, std::span<const Torus> row, size_t polynomial,
                    TraceScratch &scratch) const {
  size_t words = lweWords(secret), digits = row.size() / words, degree = secret.degree;
  size_t first = polynomial * degree, count = std::min(degree, digits - first);
  size_t spacing = shrunkSpacing(secret, digits), maskWords = secret.dimension();
  // The trace takes its spacing from the count, so a short last polynomial is padded with zeros.
  std::vector<Torus> zero(words), glwe(glweWords(secret));
  std::vector<LweView> entries(std::max(count, degree / spacing / 2 + 1), zero);
  for (size_t i = 0; i < count; ++i)
    entries[i] = row.subspan((first + i) * words, words);
  trace(glwe, entries, *automorphisms, scratch);
  std::copy_n(glwe.begin(), maskWords, &out[polynomial * maskWords]);
  for (size_t i = 0; i < count; ++i)
    out.last(digits)[first + i] = glwe[maskWords + i * spacing];
}

void Shrinker::shrink(std::span<std::vector<Torus>> rows) {
  if (shrinking.bits == 0 || rows.empty())
    return;
  if (shrinking.isPacked) {
    addWorkers();
    size_t digits = rows.front().size() / lweWords(secret);
    size_t each = (digits + secret.degree - 1) / secret.degree;
    std::vector packed(rows.size(),
                       std::vector<Torus>(shrunkValueCount(secret, shrinking, digits)));
    parallelFor(rows.size() * each, [&](size_t task, int worker) {
      pack(packed[task / each], rows[task / each], task % each, workers[worker]);
    });
    std::ranges::move(packed, rows.begin());
  }
  for (std::vector<Torus> &row : rows)
    row = packBits(row, shrinking.bits);
}

} // namespace lutc
