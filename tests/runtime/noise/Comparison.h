// Compares measured errors with the model, and samples those of rotations.
#pragma once

#include "runtime/core/ModulusSwitch.h"
#include "runtime/exec/Devices.h"
#include "runtime/model/Names.h"
#include "runtime/model/Noise.h"
#include "runtime/ring/Polynomial.h"
#include "runtime/ring/SecretProduct.h"
#include "tests/runtime/Crypto.h"

#include <cstdio>

namespace lutc::test {

inline constexpr int keyCount = 16;

struct Bounds {
  double low, high;
};
inline constexpr Bounds nearModel{0.85, 1.15};
/// The floating-point term is fitted to the noisiest instruction set, so others fall below it.
/// Above it there is room only for the sampling error.
inline constexpr Bounds envelope{0.6, 1.1};

inline void expectRatio(const std::string &name, const MeanSquare &measured, Variance predicted,
                        Bounds bounds = nearModel) {
  double ratio = measured.over(predicted);
  std::printf("%-58s model 2^%.2f, measured/model %.3f\n", name.c_str(), predicted.log2(), ratio);
  EXPECT_GE(measured.count, 4000u) << name;
  EXPECT_GT(ratio, bounds.low) << name;
  EXPECT_LT(ratio, bounds.high) << name;
}

inline std::string describe(Gadget gadget) {
  return "2^" + std::to_string(gadget.baseLog) + "x" + std::to_string(gadget.levels);
}

inline std::string describe(const SecretParameters &secret) {
  if (secret.degree == 1)
    return "n=" + std::to_string(secret.rank) + " q=2^" + std::to_string(secret.log2Modulus);
  return "N=" + std::to_string(secret.degree) + " k=" + std::to_string(secret.rank);
}

inline size_t switchedPhase(LweView ciphertext, const SecretKey &key, int degree,
                            size_t maskStep = 1) {
  std::vector<uint32_t> words(ciphertext.size());
  switchModulus(words, ciphertext, degree, key.parameters.distribution, {maskStep});
  uint32_t sum = words.back();
  for (size_t i = 0; i < key.coefficients.size(); ++i)
    sum -= words[i] * uint32_t(key[i]);
  return sum % (2 * degree);
}

struct RotationCase {
  SecretParameters ring;
  Gadget mask, body;
  RingBackend backend = RingBackend::Fft;
  int steps = 32;
  Limbs limbs;
  int log2Modulus = 64;
  RotationKind kind = RotationKind::Ginx;
  Distribution small =
      kind == RotationKind::GinxTernary ? Distribution::Ternary : Distribution::Binary;
  int window = 0;
  Gadget monomial;
  Device device = Device::Cpu;

  KeyParameters keys() const {
    RotationParameters key{1,     0,           kind, backend, mask,    body,
                           limbs, log2Modulus, 0,    window,  monomial};
    key.log2Sigma = key.hasLargeModulus() ? 2 - log2Modulus : 0;
    return {.secrets = {ring, {steps, 1, small, 32, -20}}, .rotations = {key}};
  }
  RotationNoise model() const {
    return rotationNoise(keys().secrets[1], ring, keys().rotations[0]);
  }
  std::string name() const {
    return std::string(nameOf(backend)) + " " + describe(ring) + " " + describe(mask) + " " +
           describe(body) +
           (limbs.isSplit()
                ? " " + std::to_string(limbs.count) + " limbs, Q=2^" + std::to_string(log2Modulus)
                : "");
  }

  /// Hands `use` the errors of all coefficients, for each rotation. Those of one rotation are far
  /// from independent, so it is the count of rotations that sets the precision.
  template <class Use>
  void sample(int rotations, Use use) const {
    lutc_register_fftw();
    Entropy entropy = Entropy::insecureForTests(4);
    for (int round = 0; round < keyCount; ++round) {
      // The model is for a secret of average weight, from which so short a one can be far off.
      SecretKeys secrets = generateSecretKeys(keys(), entropy);
      SecretKey &bits = secrets.secrets[1];
      for (int i = 0; i < steps && largestCoefficient(small) == 1; ++i)
        bits.coefficients[i] =
            small == Distribution::Binary ? (i + round) % 2 : (i + round) % 3 - 1;
      auto loaded = loadKeys(generateEvaluationKeys(secrets, entropy), device);
      std::unique_ptr<Primitives> primitives = loaded->makePrimitives();
      SecretProduct product(secrets.secrets[0].coefficients, ring.degree);

      Words table = randomWords(ring.dimension() + ring.degree, entropy);
      Words out(table.size()), expected(table.size());
      for (int i = 0; i < rotations / keyCount; ++i) {
        Words selector = randomWords(steps + 1, entropy);
        primitives->blindRotate(0, std::array{RotationJob{out, selector, {}, table}});
        multiplyByMonomial(expected, table, ring.degree,
                           2 * ring.degree - switchedPhase(selector, bits, ring.degree,
                                                           keys().rotations[0].maskStep()));
        for (size_t j = 0; j < out.size(); ++j)
          out[j] -= expected[j];
        std::span<Torus> errors = std::span(out).last(ring.degree);
        for (Torus &error : errors)
          error = -error;
        product.addTo(errors, std::span(out).first(ring.dimension()));
        use(errors);
      }
    }
  }

  void expect(int rotations, Bounds bounds, const std::string &prefix = "rotation") const {
    MeanSquare measured;
    sample(rotations, [&](std::span<const Torus> errors) {
      for (Torus error : errors)
        measured.add(error);
    });
    expectRatio(prefix + " " + name(), measured, model().total(), bounds);
  }
};

} // namespace lutc::test
