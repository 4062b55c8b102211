// Tensor products: their results, and their noise against the model.
#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/TensorProduct.h"
#include "runtime/model/Noise.h"
#include "tests/runtime/Crypto.h"

#include <cstdio>

using namespace lutc;
using namespace lutc::test;

namespace {

struct TensorCase {
  const char *name;
  SecretParameters ring;
  GgswParameters key;
  int pairs, bits;
  /// Of the operands.
  double log2Sigma;
  double leastRatio = 0.8;
};

void expectModel(const TensorCase &test) {
  constexpr int keyCount = 32, samples = 128;
  Entropy entropy = Entropy::insecureForTests(1);
  GgswParameters key = test.key;
  key.kind = GgswKind::Product;
  TensorNoise model = tensorNoise(test.ring, key, test.pairs, test.bits);
  Variance predicted =
      model.added() + 2 * test.pairs * model.gain * Variance{std::exp2(2 * test.log2Sigma)};
  ASSERT_LT(predicted.log2() / 2, -test.bits - 4) << test.name;

  MeanSquare errors, squares;
  for (int round = 0; round < keyCount; ++round) {
    KeySet keys({.secrets = {test.ring}, .ggsws = {key}}, entropy);
    SecretKey client = keys[0];
    client.parameters.log2Sigma = test.log2Sigma;
    TensorScratch scratch(keys.prepared.ggsws[0]);
    Words product(glweWords(test.ring));
    for (int i = 0; i < samples; ++i) {
      Words values = randomWords(2 * test.pairs, entropy);
      std::vector<Words> factors;
      Torus expected = 0;
      for (Torus value : values)
        factors.push_back(encryptOne(value << (64 - test.bits), client, entropy));
      for (int pair = 0; pair < test.pairs; ++pair)
        expected += values[pair] * values[test.pairs + pair] << (64 - test.bits);
      std::vector<LweView> views(factors.begin(), factors.end());
      tensorProduct(product, std::span(views).first(test.pairs), std::span(views).last(test.pairs),
                    test.bits, keys.prepared.ggsws[0], scratch);
      double error = toReal(phaseOfGlwe(product, keys[0])[0] - expected);
      errors.add(error);
      squares.add(error * error);
    }
  }
  double ratio = errors.over(predicted);
  double kurtosis = squares.over({1}) / std::pow(errors.over({1}), 2);
  std::printf("tensor product, %-24s model 2^%.2f, measured/model %.3f, kurtosis %.1f\n", test.name,
              predicted.log2(), ratio, kurtosis);
  EXPECT_GT(ratio, test.leastRatio) << test.name;
  EXPECT_LT(ratio, 1.2) << test.name;
  // That of one product of two Gaussians, which is what the checking pass allows for, is 9.
  EXPECT_LT(kurtosis, 12) << test.name;
}

TEST(TensorNoise, EachTermDominatesInTurn) {
  SecretParameters quiet = ringSecret(1, 256, -62);
  GgswParameters fine{
      .gadget = {10, 5}, .conversion = {8, 7}, .schemeSwitch = {10, 5}, .limbs = {2, 30}};
  GgswParameters coarseTrace = fine, coarseGadget = fine, coarseSwitch = fine, plain = fine;
  coarseTrace.conversion = {12, 3};
  coarseGadget.gadget = {8, 4};
  coarseSwitch.schemeSwitch = {8, 3};
  plain.limbs = {};
  plain.gadget = {24, 2};
  plain.conversion = {5, 10};
  GgswParameters exact{.backend = RingBackend::Ntt16,
                       .gadget = {24, 2},
                       .conversion = {5, 9},
                       .schemeSwitch = {10, 5}};
  for (const TensorCase &test : std::initializer_list<TensorCase>{
           {"operands", quiet, fine, 1, 8, -28},
           {"operands of 5 pairs", ringSecret(2, 256, -62), fine, 5, 8, -29},
           {"trace keys", ringSecret(1, 256, -48), fine, 1, 6, -48},
           {"trace keys of 16 pairs", ringSecret(1, 256, -48), fine, 16, 6, -48},
           {"trace rounding", quiet, coarseTrace, 2, 6, -62},
           {"the product's gadget", quiet, coarseGadget, 1, 6, -62},
           {"floating point", quiet, plain, 1, 4, -62, 0.5},
           {"ntt16's grid", ringSecret(1, 512, -53), exact, 1, 4, -53, 0.5},
           {"relinearisation", quiet, coarseSwitch, 1, 6, -62}})
    expectModel(test);
}

} // namespace
