// `automorphism`: a rotation whose cost does not depend on the secret's distribution. See Lee, Kim
// and Shin, "Fast, Compact and Hardware-Friendly Bootstrapping in less than 3ms", Alg. 11.
//
// The accumulator stands for its own image under X -> X^c, so a product with X^s multiplies that by
// X^(cs). Automorphisms walk c from 1 through all odd numbers and back to 1. The exponents are
// even, and each takes its product where c is one more. A last product takes those ones away again.
//
// In `automorphism-sparse` the exponents are multiples of 4, so the walk needs only the powers of 5
// and not their negatives. The idea is from Wang et al., "Circuit Bootstrapping: Faster and
// Smaller".
#include "runtime/bootstrap/Turning.h"
#include "runtime/core/RotationKeys.h"

#include <algorithm>

namespace lutc {

void planWalks(RotationScratch &scratch, const RotationKey &key) {
  scratch.times = walkTimes(key.to.degree);
  scratch.stops.resize(key.from.dimension());
}

static void walk(const Pass &pass, size_t index) {
  const RotationKey &key = pass.key;
  Accumulator &accumulator = pass.scratch.accumulators[index];
  std::vector<uint64_t> &stops = pass.scratch.stops;
  for (size_t i = 0; i < stops.size(); ++i)
    stops[i] = uint64_t(pass.scratch.times[pass.exponentsOf(index)[i] / 2]) << 32 | i;
  std::ranges::sort(stops);

  uint32_t half = key.to.degree / 2, window = key.parameters.window, now = 0;
  auto apply = [&](uint32_t which) {
    pass.ring.automorphism(accumulator,
                           automorphismPower(key.parameters, int(which), key.to.degree),
                           key.automorphisms[which], pass.scratch.ring);
  };
  auto goTo = [&](uint32_t time) {
    while (now < time) {
      uint32_t ticks = std::min(time - now, window);
      apply(ticks - 1);
      now += ticks;
    }
  };
  auto next = stops.begin();
  auto walkUntil = [&](uint32_t end) {
    for (; next != stops.end() && *next >> 32 <= end; ++next) {
      goTo(*next >> 32);
      pass.ring.externalProduct(accumulator, key.ggsws[uint32_t(*next)], pass.scratch.ring);
    }
    goTo(end);
  };

  if (key.parameters.kind == RotationKind::Automorphism) {
    apply(window);
    walkUntil(half);
    apply(window);
  }
  now = half;
  walkUntil(2 * half);
  pass.ring.externalProduct(accumulator, key.ggsws[stops.size()], pass.scratch.ring);
}

// Each selector reads the key in an order of its own, so a batch shares nothing.
void turnByAutomorphisms(const Pass &pass) {
  for (size_t i = 0; i < pass.count; ++i)
    walk(pass, i);
}

} // namespace lutc
