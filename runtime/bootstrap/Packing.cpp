#include "runtime/bootstrap/Packing.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace lutc {

static std::variant<TraceScratch, BaseAwareScratch> scratchFor(const PackingKey &key) {
  if (key.parameters.kind == PackingKind::Trace)
    return TraceScratch(key.automorphisms);
  return BaseAwareScratch(key);
}

PackingScratch::PackingScratch(const PackingKey &key) : ofKind(scratchFor(key)) {}

void pack(GlweRef out, std::span<const LweView> entries, int boxes, const PackingKey &key,
          PackingScratch &scratch) {
  assert(std::has_single_bit(unsigned(boxes)) && boxes <= key.secret.degree / 2);
  assert(key.parameters.kind == PackingKind::Trace || boxes == key.parameters.boxes);
  assert(entries.size() <= size_t(boxes));
  assert(out.size() == size_t(key.secret.dimension() + key.secret.degree));
  if (entries.empty())
    std::ranges::fill(out, 0);
  else if (key.parameters.kind == PackingKind::Trace)
    packTrace(out, entries, boxes, key, std::get<TraceScratch>(scratch.ofKind));
  else
    packBaseAware(out, entries, key, std::get<BaseAwareScratch>(scratch.ofKind));
}

} // namespace lutc
