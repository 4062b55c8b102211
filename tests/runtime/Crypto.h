// What the tests of the cryptographic primitives share.
#pragma once

#include "runtime/bootstrap/Rotation.h"
#include "runtime/core/Glwe.h"
#include "runtime/ring/RealRing.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace lutc::test {

using Words = std::vector<Torus>;

/// Tests use small dimensions and chosen noise, so these secrets are not secure.
inline SecretParameters ringSecret(int rank, int degree, double log2Sigma) {
  return {.rank = rank, .degree = degree, .log2Modulus = 64, .log2Sigma = log2Sigma};
}

inline SecretParameters smallSecret(int dimension, int log2Modulus, double log2Sigma) {
  return {.rank = dimension, .log2Modulus = log2Modulus, .log2Sigma = log2Sigma};
}

inline Words randomWords(size_t count, Entropy &entropy) {
  Words words(count);
  RandomStream(entropy.nextSeed(), 0).fill<Torus>(words);
  return words;
}

inline Words encryptOne(Torus message, const SecretKey &key, Entropy &entropy) {
  SeededCiphertexts seeded = encrypt(std::array{message}, key, entropy);
  Words ciphertext(lweWords(key.parameters));
  expand(ciphertext, key.parameters, seeded.seed, 0, seeded.bodies[0]);
  return ciphertext;
}

inline Words phaseOfGlwe(GlweView ciphertext, const SecretKey &key) {
  Words phases(key.parameters.degree);
  glwePhase(phases, ciphertext, key);
  return phases;
}

/// The plain product modulo X^N + 1, added to `out`.
inline void addSchoolbookProduct(std::span<Torus> out, std::span<const Torus> a,
                                 std::span<const Torus> b) {
  size_t degree = out.size();
  for (size_t i = 0; i < degree; ++i) {
    if (a[i] == 0)
      continue;
    for (size_t j = 0; j < degree - i; ++j)
      out[i + j] += a[i] * b[j];
    for (size_t j = degree - i; j < degree; ++j)
      out[i + j - degree] -= a[i] * b[j];
  }
}

inline double largestDistance(std::span<const Torus> a, std::span<const Torus> b) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i)
    largest = std::max(largest, std::abs(toReal(a[i] - b[i])));
  return largest;
}

struct KeySet {
  KeySet(const KeyParameters &parameters, Entropy &entropy)
      : secrets(generateSecretKeys(parameters, entropy)),
        prepared(prepareKeys(generateEvaluationKeys(secrets, entropy))) {}

  const SecretKey &operator[](size_t index) const { return secrets.secrets[index]; }

  SecretKeys secrets;
  PreparedKeys prepared;
};

/// The mean square of errors, so that a bias counts as noise too.
struct MeanSquare {
  void add(double error) {
    sum += error * error;
    ++count;
  }
  void add(Torus error) { add(toReal(error)); }
  double over(Variance predicted) const { return sum / double(count) / predicted.value; }

  double sum = 0;
  size_t count = 0;
};

/// Runs `body` once for each instruction set that is compiled in and that this processor has.
template <class Body>
void forEachTarget(Body body) {
  for (int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

} // namespace lutc::test
