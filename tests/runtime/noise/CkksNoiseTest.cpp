// The noise of switching from CKKS and back, against the model.
#include "runtime/base/Error.h"
#include "runtime/bootstrap/CkksSwitch.h"
#include "runtime/model/Security.h"
#include "tests/runtime/noise/Comparison.h"

using namespace lutc;
using namespace lutc::test;

namespace {

using Wide = unsigned __int128;

constexpr int valueBits = 6;
/// Long rings give many samples at once, and take long.
constexpr int rounds = 4;

CkksValue valueOf(size_t count, int stride) {
  return {
      .array = {.stride = stride}, .leaf = {.range = {-5, 9}}, .count = count, .bits = valueBits};
}

Torus phaseOf(int64_t number) { return Torus(number) << (64 - valueBits); }

/// The model allows for the densest secret, which has no zeros.
SecretKey denseSecret(int degree, Entropy &entropy) {
  SecretKey key = generateSecretKey(ckksSecret(degree), entropy);
  for (uint8_t &coefficient : key.coefficients)
    coefficient = 2 * coefficient - 1;
  return key;
}

/// (c0 + c1 s) / q, worked out apart from the runtime's own change of modulus.
Words phasesOf(const RlweCiphertext &ciphertext, const SecretKey &key, uint64_t modulus) {
  // Halves of 32 bits have products that a signed word holds.
  std::array<Words, 2> products;
  SecretProduct product(key.coefficients, key.parameters.degree);
  for (int half : {0, 1}) {
    Words limbs = ciphertext.c1;
    for (Torus &limb : limbs)
      limb = uint32_t(limb >> 32 * half);
    products[half].resize(limbs.size());
    product.addTo(products[half], limbs);
  }
  Words phases;
  for (size_t j = 0; j < ciphertext.c0.size(); ++j) {
    __int128 sum = __int128(int64_t(products[1][j])) * (__int128(1) << 32) +
                   int64_t(products[0][j]) + ciphertext.c0[j];
    Wide residue = (sum % modulus + modulus) % modulus;
    phases.push_back(Torus(((residue << 64) + modulus / 2) / modulus));
  }
  return phases;
}

TEST(CkksNoise, OnTheWayIn) {
  struct Case {
    int degree, stride;
    SecretParameters ring;
    uint64_t modulus = (uint64_t(1) << 60) - 93;
  };
  SecretParameters wider = ringSecret(2, 512, -25);
  wider.distribution = Distribution::Uniform5;
  for (const auto &[degree, stride, ring, modulus] : {
           Case{32768, 32, secureSecret(1, 2048, 64).value()},
           {1024, 1, secureSecret(1, 4096, 64).value(), ~uint64_t(0) - 58},
           {2048, 2, ringSecret(3, 512, -37), 132120577},
           {4096, 4, wider},
           {maxCkksDegree, 128, ringSecret(1, 1024, -50)},
       }) {
    Entropy entropy = Entropy::insecureForTests(degree);
    CkksValue value = valueOf(degree / stride, stride);
    MeanSquare measured;
    for (int round = 0; round < rounds; ++round) {
      SecretKey outer = denseSecret(degree, entropy), own = generateSecretKey(ring, entropy);
      RlweCiphertext in{randomWords(degree, entropy), randomWords(degree, entropy)};
      for (Words *part : {&in.c0, &in.c1})
        for (Torus &word : *part)
          word %= modulus;
      Words phases = phasesOf(in, outer, modulus);
      Words leaves =
          CkksImport({degree, modulus}, value, generateRingSwitchKey(outer, own, entropy), ring)
              .apply(in);
      ASSERT_EQ(leaves.size(), value.count * lweWords(ring));
      for (size_t i = 0; i < value.count; ++i)
        measured.add(phase(std::span(leaves).subspan(i * lweWords(ring), lweWords(ring)), own) +
                     phaseOf(-5) - phases[i * stride]);
    }
    expectRatio("from CKKS of degree " + std::to_string(degree) + " to " + describe(ring), measured,
                importNoise(ring, degree), {0.9, 1.1});
  }
}

TEST(CkksNoise, OnTheWayOut) {
  struct Case {
    std::string term;
    int degree, stride, ringDegree;
    uint64_t modulus = ~uint64_t(0) - 58;
    RingBackend backend = RingBackend::Fft;
  };
  for (const auto &[term, degree, stride, ringDegree, modulus, backend] : {
           Case{"packing", 32768, 32, 2048},
           {"packing, several traces", 8192, 1, 2048},
           {"packing on ntt16", 4096, 4, 2048, ~uint64_t(0) - 58, RingBackend::Ntt16},
           {"the ring switch", 2048, 2, 4096},
           {"packing at the least noise", 4096, 1, 4096},
           {"the same on ntt16", 32768, 32, 4096, ~uint64_t(0) - 58, RingBackend::Ntt16},
           {"the modulus", 8192, 8, 2048, (uint64_t(1) << 36) - 5},
       }) {
    Entropy entropy = Entropy::insecureForTests(degree + stride);
    SecretParameters ring = secureSecret(1, ringDegree, 64).value();
    Interface interface{.keys = {.secrets = {ring, smallSecret(1, 32, -20)},
                                 .rotations = {{.from = 1, .backend = backend}},
                                 .exportSecret = 0},
                        .ckks = CkksDescription{degree, modulus}};
    CkksValue value = valueOf(std::min(degree / stride, 1023), stride);
    MeanSquare measured;
    for (int round = 0; round < rounds; ++round) {
      SecretKey outer = denseSecret(degree, entropy), own = generateSecretKey(ring, entropy);
      Words leaves, wanted(degree);
      for (size_t i = 0; i < value.count; ++i) {
        Words leaf = encryptOne(phaseOf(int64_t(i % 15)), own, entropy);
        wanted[i * stride] = phase(leaf, own) + phaseOf(-5);
        leaves.insert(leaves.end(), leaf.begin(), leaf.end());
      }
      SwitchKeys keys = generateSwitchKeys(interface, {interface.keys, {own}}, outer, entropy);
      Words phases = phasesOf(
          CkksExport({degree, modulus}, value, keys, exportKeyParameters(interface)).apply(leaves),
          outer, modulus);
      for (size_t i = 0; i < value.count; ++i)
        measured.add(phases[i * stride] - wanted[i * stride]);
      // That holds the other coefficients to zero too.
      EXPECT_LT(largestDistance(phases, wanted), 7 * std::sqrt(exportNoise(interface).value));
    }
    expectRatio("to CKKS: " + term, measured, exportNoise(interface), {0.85, 1.1});
  }
}

TEST(CkksSecret, TheKeyToItHasSecureNoise) {
  for (int degree = minCkksDegree; degree <= maxCkksDegree; degree *= 2)
    EXPECT_TRUE(isSecure(ckksSecret(degree))) << degree;
  Entropy entropy = Entropy::insecureForTests(3);
  SecretKey outer = denseSecret(2048, entropy);
  SecretKey none{ringSecret(1, 2048, -50), SecretVector<uint8_t>(2048)};
  SeededKey key = generateRingSwitchKey(none, outer, entropy);
  MeanSquare measured;
  for (int row = 0; row < ringSwitchGadget.levels; ++row)
    for (Torus error : phaseOfGlwe(expandRow(key, outer.parameters, row, {}), outer))
      measured.add(error);
  expectRatio("the key to a CKKS secret", measured, ckksSecret(2048).variance(), {0.95, 1.05});
}

TEST(CkksSecret, MustBeDenseAndTernary) {
  auto secretOf = [](int ones, int minusOnes, int twos = 0) {
    SecretVector<uint8_t> coefficients(4096);
    auto next = std::fill_n(coefficients.begin(), ones, 1);
    std::fill_n(std::fill_n(next, minusOnes, -1), twos, 2);
    return checkedCkksSecret(coefficients);
  };
  EXPECT_EQ(secretOf(1365, 1365).parameters, ckksSecret(4096));
  EXPECT_NO_THROW(secretOf(1024, 1024));
  EXPECT_NO_THROW(secretOf(2000, 0));
  EXPECT_THROW(secretOf(96, 96), Error);
  EXPECT_THROW(secretOf(900, 900), Error);
  EXPECT_THROW(secretOf(4000, 50), Error);
  EXPECT_THROW(secretOf(1365, 1365, 1), Error);
}

} // namespace
