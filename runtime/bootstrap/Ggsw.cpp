// `circuit-trace` is from Wang et al., "Circuit Bootstrapping: Faster and Smaller".
#include "runtime/bootstrap/Ggsw.h"

#include "runtime/bootstrap/PrivateKeySwitch.h"

#include <algorithm>
#include <cassert>

namespace lutc {

GgswScratch::GgswScratch(const GgswKey &key)
    : rows(key.gadget().rows(key.secret.rank) * key.ring->glweWords()),
      preparing(key.ring->makeScratch(key.gadget())) {
  if (key.parameters.hasTrace()) {
    trace.emplace(key.automorphisms);
    schemeSwitch = key.ring->makeScratch(key.schemeSwitch.gadget);
    accumulator = key.ring->makeAccumulator();
  } else {
    digits.resize(lweWords(key.secret) * key.parameters.gadget.levels *
                  key.parameters.conversion.levels);
  }
}

// The key multiplies the masks, and the body needs only to move into that polynomial's mask.
void switchScheme(GlweRef out, GlweView in, int part, const GgswKey &key, GgswScratch &scratch) {
  const Ring &ring = *key.ring;
  Accumulator &accumulator = scratch.accumulator;
  ring.load(accumulator, in);
  ring.externalProduct(accumulator, key.schemeSwitch[part], scratch.schemeSwitch);
  ring.store(out, accumulator);
  GlweRef mask = out.subspan(size_t(part) * ring.degree, ring.degree);
  std::ranges::transform(mask, in.last(ring.degree), mask.begin(), std::plus());
}

static void prepareRows(std::byte *out, const GgswKey &key, GgswScratch &scratch) {
  size_t words = key.ring->glweWords();
  for (int row = 0; row < key.gadget().rows(key.secret.rank); ++row)
    key.ring->prepareRow(out, key.gadget(), row,
                         std::span(scratch.rows).subspan(row * words, words), scratch.preparing);
}

void makeGgsw(std::byte *out, std::span<const LweView> levels, const GgswKey &key,
              GgswScratch &scratch) {
  assert(key.parameters.kind != GgswKind::Given &&
         levels.size() == size_t(key.parameters.gadget.levels));
  const Ring &ring = *key.ring;
  auto row = [&](size_t index) {
    return std::span(scratch.rows).subspan(index * ring.glweWords(), ring.glweWords());
  };
  if (key.parameters.kind == GgswKind::KeySwitch) {
    switchPrivately(scratch.rows, levels, key, scratch.digits);
  } else {
    for (size_t level = 0; level < levels.size(); ++level) {
      GlweRef body = row(ring.rank * levels.size() + level);
      trace(body, levels.subspan(level, 1), key.automorphisms, *scratch.trace);
      for (int part = 0; part < ring.rank; ++part)
        switchScheme(row(part * levels.size() + level), body, part, key, scratch);
    }
  }
  prepareRows(out, key, scratch);
}

void readGgsw(std::byte *out, const EncryptedValue &value, size_t bit, const GgswKey &key,
              GgswScratch &scratch) {
  assert(value.encoding.gadget == key.parameters.gadget);
  readGgswRows(scratch.rows, value, bit, key.secret);
  prepareRows(out, key, scratch);
}

} // namespace lutc
