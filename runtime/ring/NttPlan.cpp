#include "runtime/ring/NttPlan.h"

#include <vector>

namespace lutc {

int16_t NttPrime::centred(int64_t x) const {
  return int16_t((x % prime + prime + prime / 2) % prime - prime / 2);
}

int16_t NttPrime::power(int64_t base, unsigned exponent) const {
  int64_t result = 1;
  for (base %= prime; exponent > 0; exponent /= 2, base = base * base % prime)
    if (exponent % 2)
      result = result * base % prime;
  return centred(result);
}

NttFactor NttPrime::factor(int64_t x) const {
  int16_t value = centred(x % prime * 65536);
  return {value, int16_t(value * inverse)};
}

NttPrime::NttPrime(int p)
    : prime(int16_t(p)), inverse(1), reciprocal(int16_t(((1 << 26) + p / 2) / p)),
      share(int16_t(((1 << 28) + p / 2) / p)) {
  // Each step of Newton's method doubles the bits that are right.
  for (int bits = 1; bits < 16; bits *= 2)
    inverse = int16_t(inverse * int64_t(2 - p * inverse));
  for (size_t i = 0; i < twos.size(); ++i)
    twos[i] = factor(power(2, i));

  constexpr unsigned order = 2 * nttLength;
  int generator = 2;
  while (power(generator, (p - 1) / 2) == 1)
    ++generator;
  int root = power(generator, (p - 1) / order), scale = centred(65536 / nttLength);
  for (unsigned i = 0; i < order; ++i)
    roots[i] = factor(power(root, i));
  for (int bit = 0; bit < nttLayers; ++bit)
    for (unsigned t = 0; t < nttLength / 2; ++t) {
      forward[bit].set(t, roots[reversed((nttLength / 2 + t) >> bit)]);
      backward[bit].set(t, roots[-(t % (1 << bit) << (nttLayers - bit)) % order]);
    }
  for (unsigned i = 0; i < nttLength; ++i)
    twist.set(i, factor(int64_t(scale) * power(root, order - i)));
}

const NttPrime &nttPrime(int index) {
  static const std::vector<NttPrime> all(nttPrimes.begin(), nttPrimes.end());
  return all[index];
}

} // namespace lutc
