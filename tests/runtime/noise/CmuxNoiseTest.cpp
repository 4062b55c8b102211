// GGSW bits and their CMUXes against the model: variance, kurtosis and the rate of large errors.
#include "runtime/bootstrap/CmuxDiagram.h"
#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/Forms.h"
#include "runtime/bootstrap/Ggsw.h"
#include "runtime/model/Noise.h"
#include "tests/runtime/Crypto.h"

#include <cstdio>
#include <random>

using namespace lutc;
using namespace lutc::test;

namespace {

constexpr int keyCount = 16, stride = 4;

/// Makes bits in each of the three ways, under new keys.
class BitMaker {
public:
  BitMaker(const KeyParameters &parameters, Entropy &entropy)
      : keys(parameters, entropy), key(keys.prepared.ggsws[0]), entropy(entropy), scratch(key),
        diagrams(key), matrix(key.ring->matrixBytes(key.gadget())) {}

  void make(Torus bit) {
    Gadget gadget = key.parameters.gadget;
    Words spare(glweWords(key.secret));
    if (key.parameters.kind == GgswKind::Given) {
      Encoding encoding{.digitBits = 1, .phaseBits = 1, .form = Form::Ggsw, .gadget = gadget};
      SeededCiphertexts seeded = encryptPhases(std::array{bit << 63}, encoding, keys[0], entropy);
      return readGgsw(matrix.data(), {encoding, seeded.bodies, seeded.seed}, 0, key, scratch);
    }
    bool rotates = !keys.prepared.rotations.empty();
    if (rotates)
      rotate(spare, bit);
    std::vector<Words> levels(gadget.levels, Words(lweWords(key.secret)));
    for (int level = 0; level < gadget.levels; ++level) {
      if (!rotates) {
        levels[level] = encryptOne(bit * gadget.weight(level), keys[0], entropy);
        continue;
      }
      extract(levels[level], spare, std::array{Tap{level, -1}});
      levels[level].back() += gadget.weight(level) / 2;
    }
    makeGgsw(matrix.data(), std::vector<LweView>(levels.begin(), levels.end()), key, scratch);
  }

  /// What a CMUX between two ciphertexts adds to the one that the bit chooses.
  Words errorsOfCmux(const std::array<Words, 2> &leaves, Torus bit) {
    Words out(glweWords(key.secret));
    std::array<int32_t, 3> node{0, ~0, ~1};
    std::array bits{DiagramBit{matrix.data()}};
    runDiagram(out,
               {DiagramView(node),
                bits,
                {},
                [&](size_t i, GlweRef) -> GlweView { return leaves[i]; },
                ++serial},
               key, diagrams);
    std::ranges::transform(out, leaves[bit], out.begin(), std::minus());
    return phaseOfGlwe(out, keys[0]);
  }

  Words errorsOfCmux(Torus bit) {
    size_t words = glweWords(key.secret);
    return errorsOfCmux({randomWords(words, entropy), randomWords(words, entropy)}, bit);
  }

private:
  void rotate(GlweRef out, Torus bit) {
    Words halves(stride, 0), selector = encryptOne(bit << 63, keys[1], entropy);
    for (int level = 0; level < key.parameters.gadget.levels; ++level)
      halves[level] = key.parameters.gadget.weight(level) / 2;
    RotationScratch rotating(keys.prepared.rotations[0]);
    blindRotate(std::array{RotationJob{out, selector, halves, {}, stride}},
                keys.prepared.rotations[0], rotating);
  }

  KeySet keys;
  const GgswKey &key;
  Entropy &entropy;
  GgswScratch scratch;
  DiagramScratch diagrams;
  Buffer matrix;
  uint32_t serial = 0;
};

CmuxNoise modelOf(const KeyParameters &keys) {
  const GgswParameters &key = keys.ggsws[0];
  int levels = key.gadget.levels;
  RotationNoise each{.key = key.kind == GgswKind::Given ? Variance() : keys.secrets[0].variance()};
  if (!keys.rotations.empty())
    each = rotationNoise(keys.secrets[1], keys.secrets[0], keys.rotations[0]);
  return cmuxNoise(keys.secrets[0], key, ggswNoise(keys.secrets[0], key),
                   {levels * each.total(), each.total() + (levels - 1) * each.correlated});
}

/// Each CMUX gives every coefficient's error.
std::vector<double> sampleErrors(const KeyParameters &keys, int keyDraws, int bitsPerKey,
                                 Torus bit) {
  Entropy entropy = Entropy::insecureForTests(5);
  std::vector<double> errors;
  for (int round = 0; round < keyDraws; ++round) {
    BitMaker maker(keys, entropy);
    for (int i = 0; i < bitsPerKey; ++i) {
      maker.make(bit);
      std::ranges::transform(maker.errorsOfCmux(bit), std::back_inserter(errors), toReal);
    }
  }
  return errors;
}

double momentOf(const std::vector<double> &errors, int power) {
  double sum = 0;
  for (double error : errors)
    sum += power == 2 ? error * error : error * error * error * error;
  return sum / double(errors.size());
}

KeyParameters withoutRotation(SecretParameters ring, GgswParameters key) {
  return {.secrets = {ring}, .ggsws = {key}};
}

struct Case {
  const char *name;
  KeyParameters keys;
  int bitsPerKey = 64;
  /// The floating-point term is fitted to the noisiest instruction set.
  double least = 0.85;
};

TEST(CmuxNoise, EachTermIsAsModelled) {
  using enum GgswKind;
  constexpr RingBackend fft = RingBackend::Fft, ntt = RingBackend::Ntt16;
  SecretParameters quiet = ringSecret(1, 512, -62), wide = ringSecret(2, 256, -62);
  for (const auto &[name, keys, bitsPerKey, least] : std::vector<Case>{
           {"given, key noise", withoutRotation(ringSecret(2, 256, -42), {0, Given, fft, {18, 2}})},
           {"given, salt", withoutRotation(ringSecret(2, 256, -34), {0, Given, fft, {8, 4}}), 64,
            0.5},
           {"given, rounding", withoutRotation(quiet, {0, Given, fft, {6, 2}})},
           {"given, floating point", withoutRotation(quiet, {0, Given, fft, {24, 2}}), 64, 0.6},
           {"given, ntt16's grid",
            withoutRotation(ringSecret(1, 512, -53), {0, Given, ntt, {18, 3}})},
           {"trace on ntt16",
            withoutRotation(ringSecret(1, 512, -53), {0, Trace, ntt, {6, 5}, {10, 4}, {10, 4}})},
           {"trace, key noise",
            withoutRotation(ringSecret(2, 256, -48), {0, Trace, fft, {6, 5}, {8, 5}, {8, 5}})},
           {"trace, rounding", withoutRotation(wide, {0, Trace, fft, {6, 5}, {10, 3}, {10, 5}})},
           {"trace, floating point",
            withoutRotation(quiet, {0, Trace, fft, {6, 5}, {17, 3}, {10, 5}}), 128, 0.6},
           {"scheme switch, rounding",
            withoutRotation(wide, {0, Trace, fft, {6, 5}, {8, 6}, {13, 2}}), 128},
           {"scheme switch, floating point",
            withoutRotation(quiet, {0, Trace, fft, {6, 5}, {6, 8}, {26, 2}}), 64, 0.6},
           {"private key switch, key noise",
            withoutRotation(ringSecret(1, 256, -52), {0, KeySwitch, fft, {6, 5}, {18, 2}})},
           {"private key switch, rounding",
            withoutRotation(ringSecret(1, 256, -62), {0, KeySwitch, fft, {6, 5}, {24, 1}})}}) {
    Variance model = modelOf(keys).total();
    double ratio = momentOf(sampleErrors(keys, keyCount, bitsPerKey, 1), 2) / model.value;
    std::printf("CMUX, %-40s model 2^%.2f, measured/model %.3f\n", name, model.log2(), ratio);
    EXPECT_GT(ratio, least) << name;
    EXPECT_LT(ratio, 1.15) << name;
  }
}

/// The rotation's error is nearly all the noise.
KeyParameters circuitBootstrap(GgswKind kind) {
  bool traces = kind == GgswKind::Trace;
  return {.secrets = {ringSecret(1, 256, -62), smallSecret(16, 32, -20)},
          .rotations = {{.from = 1, .to = 0, .mask = {13, 2}, .body = {13, 2}}},
          .ggsws = {{.kind = kind,
                     .gadget = {7, 3},
                     .conversion = traces ? Gadget{9, 5} : Gadget{18, 2},
                     .schemeSwitch = traces ? Gadget{12, 4} : Gadget()}}};
}

TEST(CmuxNoise, CircuitBootstrapsHaveTheModelsHeavyTails) {
  for (GgswKind kind : {GgswKind::Trace, GgswKind::KeySwitch}) {
    KeyParameters keys = circuitBootstrap(kind);
    CmuxNoise model = modelOf(keys);
    double variance = model.whereBitIs(false).value;
    ASSERT_GT(model.levels.value, 0.98 * variance);
    // Such short secrets differ much in their weights, so this needs many.
    std::vector<double> errors = sampleErrors(keys, 128, 48, 0);

    // One product has the tail's variance, and the other two share the rest.
    double large = model.tail.value / variance, small = (1 - large) / 2;
    double kurtosis = 3 + 6 * (large * large + 2 * small * small);
    double measured = momentOf(errors, 2),
           measuredKurtosis = momentOf(errors, 4) / measured / measured;
    constexpr double deviations = 4;
    std::mt19937_64 random(1);
    auto squared = [&] { return std::pow(std::normal_distribution()(random), 2); };
    double rate = 0;
    constexpr int draws = 200'000;
    for (int i = 0; i < draws; ++i)
      rate += std::exp2(
                  log2Failure(deviations, {large * squared() + small * (squared() + squared())})) /
              draws;
    double counted =
        double(std::ranges::count_if(
            errors,
            [&](double error) { return error * error > deviations * deviations * variance; })) /
        double(errors.size());
    double bound = std::exp2(log2Failure(deviations, {}, {{1}, {large}}));
    std::printf("circuit bootstrap by %s: measured/model %.3f; kurtosis %.2f, model %.2f; beyond 4 "
                "sigma %.5f, model %.5f, bound %.5f, Gaussian %.5f\n",
                kind == GgswKind::Trace ? "trace" : "key switch", measured / variance,
                measuredKurtosis, kurtosis, counted, rate, bound,
                std::erfc(deviations / std::sqrt(2)));
    EXPECT_NEAR(measured / variance, 1, 0.15);
    EXPECT_NEAR(measuredKurtosis / kurtosis, 1, 0.15);
    EXPECT_NEAR(counted / rate, 1, 0.3);
    EXPECT_LT(counted, bound);
  }
}

/// Without their salts, these CMUXes would all have the same digits, and next to no masks.
TEST(CmuxNoise, EqualCmuxesOnClearTablesAddUpIndependently) {
  KeyParameters keys = circuitBootstrap(GgswKind::Trace);
  const SecretParameters &ring = keys.secrets[0];
  std::array<Words, 2> leaves{Words(glweWords(ring)), Words(glweWords(ring))};
  std::fill_n(&leaves[1][ring.degree], ring.degree, Torus(127) << 56);
  constexpr int repeats = 8;
  Entropy entropy = Entropy::insecureForTests(6);
  MeanSquare errors;
  for (int round = 0; round < 64; ++round) {
    BitMaker maker(keys, entropy);
    for (int i = 0; i < 16; ++i) {
      maker.make(1);
      Words sum(ring.degree);
      for (int j = 0; j < repeats; ++j)
        std::ranges::transform(sum, maker.errorsOfCmux(leaves, 1), sum.begin(), std::plus());
      for (Torus error : sum)
        errors.add(error);
    }
  }
  EXPECT_NEAR(errors.over(repeats * modelOf(keys).total()), 1, 0.2);
}

TEST(ProductTails, NeedMoreDeviationsThanAGaussian) {
  auto deviationsFor = [](double products) {
    double margin = 1;
    while (log2Failure(margin, {}, {{1}, {1 / products}}) > -128)
      margin += 0.05;
    return margin;
  };
  EXPECT_NEAR(deviationsFor(32), 22.5, 0.5);
  EXPECT_NEAR(deviationsFor(1e6), 13.4, 0.1);
  // One product has the density K0(x)/pi, whose tail falls as exp(-x).
  EXPECT_NEAR(deviationsFor(1), 92, 1);
}

TEST(ProductTails, RoomIsTheInverseOfTheBound) {
  for (double tail : {1e-9, 1e-7, 1e-6})
    for (double variance : {1e-6, 3e-6}) {
      Room room = roomBeside({{variance}, {tail}}, 0.25, -130);
      ASSERT_GT(room.beside({variance}), 0);
      EXPECT_NEAR(log2Failure(0.25, {room.beside({variance})}, {{variance}, {tail}}), -130, 0.01);
      EXPECT_LE(log2Failure(0.25, {room.beside({9 * variance})}, {{9 * variance}, {tail}}),
                -129.99);
    }
}

} // namespace
