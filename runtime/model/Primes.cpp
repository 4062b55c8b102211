#include "runtime/model/Primes.h"

#include "runtime/model/Security.h"

#include <bit>

namespace lutc {

double log2NttModulus(int primes) {
  static const auto known = [] {
    std::array<double, nttPrimes.size() + 1> logarithms{};
    for (size_t i = 0; i < logarithms.size(); ++i)
      logarithms[i] = std::log2(double(nttModulus(int(i))));
    return logarithms;
  }();
  return known.at(primes);
}

int nttPrimesFor(double log2Sigma) {
  int primes = minNttPrimes;
  // The slack makes the count the same on every machine for noise that is just enough.
  while (primes <= int(nttPrimes.size()) &&
         log2Sigma + log2NttModulus(primes) < log2MinimumSigma - 1e-9)
    ++primes;
  return primes;
}

Grid::Grid(RingBackend backend, const SecretParameters &secret) {
  if (backend != RingBackend::Ntt16)
    return;
  int primes = nttPrimesFor(secret.log2Sigma);
  if (primes > int(nttPrimes.size()) || nttModulus(primes) >> 64 != 0)
    return;
  modulus = uint64_t(nttModulus(primes));
  shift = 61 + std::bit_width(modulus);
  reciprocal = int64_t((__int128(1) << shift) / modulus);
}

} // namespace lutc
