#include "runtime/core/Lwe.h"

#include "runtime/base/Parallel.h"
#include "runtime/base/Work.h"

#include <algorithm>
#include <cassert>

namespace lutc {

/// Keeps the bits of a word that the secret's modulus has.
static Torus modulusMask(const SecretParameters &secret) {
  return ~Torus{0} << (64 - secret.log2Modulus);
}

static void fillMask(std::span<Torus> out, const SecretParameters &secret, const Seed &seed,
                     uint64_t index) {
  RandomStream(seed, index).fill(out);
  Torus kept = modulusMask(secret);
  for (Torus &word : out)
    word &= kept;
}

static Torus dotProduct(std::span<const Torus> mask, const SecretKey &key) {
  Torus sum = 0;
  for (size_t i = 0; i < key.coefficients.size(); ++i)
    sum += mask[i] * key[i];
  return sum;
}

/// The top of a product is uniform to within 2^-64, and needs no branch or division.
static void fillUniform(std::span<uint64_t> out, int largest, RandomStream &random) {
  random.fill(out);
  for (uint64_t &word : out)
    word = uint64_t(static_cast<unsigned __int128>(word) * (2 * largest + 1) >> 64) - largest;
}

static SecretKey drawSecretKey(const SecretParameters &parameters, Entropy &entropy) {
  SecretKey key{parameters, SecretVector<uint8_t>(parameters.dimension())};
  RandomStream random(SecretSeed(entropy).bytes, 0);
  if (parameters.distribution != Distribution::Binary) {
    SecretVector<uint64_t> words(key.coefficients.size());
    // The sampler reaches 9.4 standard deviations, which is within `largestCoefficient`.
    if (parameters.distribution == Distribution::Gaussian)
      random.fillGaussian(words, std::log2(gaussianSecretSigma));
    else
      fillUniform(words, largestCoefficient(parameters.distribution), random);
    std::ranges::transform(words, key.coefficients.begin(),
                           [](uint64_t word) { return uint8_t(word); });
    return key;
  }
  random.fill<uint8_t>(key.coefficients);
  for (uint8_t &coefficient : key.coefficients)
    coefficient &= 1;
  return key;
}

static bool isWithinNormBound(const SecretKey &key) {
  const SecretParameters &secret = key.parameters;
  int squaredNorm = 0;
  for (uint8_t coefficient : key.coefficients)
    squaredNorm += int8_t(coefficient) * int8_t(coefficient);
  return !secret.normBound ||
         squaredNorm <= *secret.normBound * secret.dimension() * meanSquare(secret.distribution);
}

SecretKey generateSecretKey(const SecretParameters &parameters, Entropy &entropy) {
  while (true)
    if (SecretKey key = drawSecretKey(parameters, entropy); isWithinNormBound(key))
      return key;
}

SeededCiphertexts encrypt(std::span<const Torus> phases, const SecretKey &key, Entropy &entropy) {
  const SecretParameters &secret = key.parameters;
  SeededCiphertexts result{entropy.nextSeed(), std::vector<Torus>(phases.size())};
  SecretVector<Torus> noise(phases.size());
  RandomStream(SecretSeed(entropy).bytes, 0)
      .fillGaussian(noise, secret.log2Sigma + secret.log2Modulus);

  constexpr size_t perTask = 256;
  parallelFor((phases.size() + perTask - 1) / perTask, [&](size_t task, int) {
    std::vector<Torus> mask(secret.dimension());
    for (size_t i = task * perTask; i < std::min(phases.size(), (task + 1) * perTask); ++i) {
      fillMask(mask, secret, result.seed, i);
      // Bits of the phase below the modulus would have no noise to hide them.
      Torus message = (phases[i] + ~modulusMask(secret) / 2) & modulusMask(secret);
      result.bodies[i] = dotProduct(mask, key) + message + (noise[i] << (64 - secret.log2Modulus));
      workObserver.add(sizeof(Torus));
    }
  });
  return result;
}

void expand(LweRef out, const SecretParameters &secret, const Seed &seed, uint64_t index,
            Torus body) {
  assert(out.size() == lweWords(secret));
  fillMask(out.first(secret.dimension()), secret, seed, index);
  out.back() = body;
}

Torus phase(LweView ciphertext, const SecretKey &key) {
  assert(ciphertext.size() == key.coefficients.size() + 1);
  return ciphertext.back() - dotProduct(ciphertext, key);
}

} // namespace lutc
