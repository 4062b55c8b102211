// The noise of real ciphertexts against the model. Each comparison prints its ratio.
#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/Packing.h"
#include "runtime/core/KeySwitch.h"
#include "tests/runtime/noise/Comparison.h"

using namespace lutc;
using namespace lutc::test;

namespace {

TEST(MeasuredNoise, Encryption) {
  Entropy entropy = Entropy::insecureForTests(1);
  for (SecretParameters secret : {ringSecret(1, 2048, -50.1), ringSecret(1, 256, -62.3),
                                  ringSecret(2, 256, -10), smallSecret(600, 16, -12.3)}) {
    MeanSquare errors;
    for (int round = 0; round < keyCount; ++round) {
      SecretKey key = generateSecretKey(secret, entropy);
      for (Torus message = 0; message < 256; ++message)
        errors.add(phase(encryptOne(message << 56, key, entropy), key) - (message << 56));
    }
    expectRatio("encryption " + describe(secret), errors, secret.variance());
  }
}

TEST(MeasuredNoise, KeySwitch) {
  Entropy entropy = Entropy::insecureForTests(2);
  SecretParameters from = ringSecret(2, 256, -50);
  // At each width, first the key's noise dominates and then the rounding does.
  struct Case {
    SecretParameters to;
    Gadget gadget;
    KeySwitchKind kind = KeySwitchKind::Product;
    Distribution large = Distribution::Binary;
  };
  using enum KeySwitchKind;
  using enum Distribution;
  for (auto [to, gadget, kind, large] : {Case{smallSecret(40, 16, -14.3), {2, 6}},
                                         {smallSecret(40, 16, -14.3), {1, 12}},
                                         {smallSecret(40, 16, -14.3), {2, 4}},
                                         {smallSecret(40, 32, -19), {3, 5}},
                                         {smallSecret(40, 32, -28), {4, 3}},
                                         {smallSecret(40, 16, -12.3), {5, 3}, Lookup},
                                         {smallSecret(40, 32, -15), {2, 8}, Lookup},
                                         {smallSecret(40, 32, -28), {4, 3}, Lookup, Uniform5},
                                         {{40, 1, Gaussian, 32, -28}, {4, 3}, Product, Gaussian},
                                         {smallSecret(40, 16, -14.3), {2, 6}, Seeded},
                                         {{2, 32, Binary, 32, -19}, {3, 5}, Lookup},
                                         {{3, 16, Binary, 16, -12.3}, {5, 3}, Lookup},
                                         {{5, 8, Ternary, 32, -28}, {4, 3}},
                                         {{10, 4, Binary, 16, -14.3}, {2, 6}, Seeded}}) {
    from.distribution = large;
    MeanSquare errors;
    for (int round = 0; round < keyCount; ++round) {
      KeySet keys({.secrets = {from, to}, .keySwitches = {{0, 1, gadget, kind}}}, entropy);
      KeySwitchScratch scratch(keys.prepared.keySwitches[0]);
      Words out(lweWords(to));
      for (int sample = 0; sample < 256; ++sample) {
        Words in = randomWords(lweWords(from), entropy);
        keySwitch(std::array{KeySwitchJob{out, in}}, keys.prepared.keySwitches[0], scratch);
        errors.add(phase(out, keys[1]) - phase(in, keys[0]));
      }
    }
    expectRatio("key switch, " + std::string(nameOf(kind)) + " " + describe(to) + " " +
                    describe(gadget),
                errors, keySwitchNoise(from, to, gadget, kind).total());
  }
}

TEST(MeasuredNoise, ModulusSwitch) {
  Entropy entropy = Entropy::insecureForTests(3);
  for (auto [secret, degree] : {std::pair{smallSecret(850, 32, -19), 2048},
                                {smallSecret(600, 16, -12), 512},
                                {{600, 1, Distribution::Ternary, 32, -19}, 1024},
                                {{600, 1, Distribution::Uniform5, 32, -19}, 1024},
                                {{600, 1, Distribution::Gaussian, 32, -19}, 2048},
                                {smallSecret(600, 16, -12), 16384}}) {
    MeanSquare errors;
    Torus halfStep = (Torus{1} << 62) / degree;
    for (int round = 0; round < keyCount; ++round) {
      SecretKey key = generateSecretKey(secret, entropy);
      for (Torus message : randomWords(256, entropy)) {
        Words in = encryptOne(message, key, entropy);
        errors.add((2 * switchedPhase(in, key, degree) + 1) * halfStep - phase(in, key));
      }
    }
    expectRatio("modulus switch " + describe(secret) + " N=" + std::to_string(degree), errors,
                modulusSwitchNoise(secret, degree));
  }
}

TEST(MeasuredNoise, Rotation) {
  RotationCase{ringSecret(1, 2048, -50.1), {23, 1}, {23, 1}}.expect(4096, nearModel);
  for (const RotationCase &test : std::initializer_list<RotationCase>{
           {ringSecret(1, 2048, -50.1), {23, 1}, {23, 1}, RingBackend::Fftw, 8},
           {ringSecret(3, 512, -36.7), {18, 1}, {18, 1}},
           {ringSecret(2, 512, -23.4), {7, 2}, {8, 1}},
           {ringSecret(1, 256, -50), {10, 2}, {15, 1}},
           {ringSecret(8, 256, -24), {2, 6}, {2, 6}, RingBackend::Fft, 4}})
    test.expect(1024, nearModel);
}

TEST(MeasuredNoise, TernaryRotation) {
  for (Gadget gadget : {Gadget{14, 1}, {22, 1}})
    RotationCase{.ring = ringSecret(2, 256, -36),
                 .mask = gadget,
                 .body = gadget,
                 .steps = 12,
                 .kind = RotationKind::GinxTernary}
        .expect(1024, nearModel, "ternary");
}

TEST(MeasuredNoise, SplitRotation) {
  constexpr RingBackend fft = RingBackend::Fft;
  // The key's noise dominates, under a plain modulus and under two wide ones; then the rounding.
  for (const RotationCase &test : std::initializer_list<RotationCase>{
           {ringSecret(1, 512, -60), {22, 2}, {22, 2}, fft, 8, {2, 19}},
           {ringSecret(2, 256, -50), {26, 2}, {26, 2}, fft, 8, {3, 15}, 67},
           {ringSecret(1, 256, -50), {20, 3}, {20, 3}, fft, 8, {3, 21}, 75},
           {ringSecret(1, 256, -50), {16, 3}, {16, 3}, fft, 8, {3, 25}, 128}})
    test.expect(1024, nearModel);
  forEachTarget([](const char *target) {
    RotationCase{ringSecret(1, 1024, -50), {26, 2}, {26, 2}, fft, 2, {2, 14}, 100}.expect(
        256, envelope, target);
  });
}

/// These gadgets keep every bit of a word.
TEST(MeasuredNoise, HandoverToASharedSecret) {
  SecretParameters ring = ringSecret(1, 512, -60);
  RotationCase{ring, {16, 4}, {16, 4}, RingBackend::Fft, 16, {3, 24}, 96}.expect(1024, nearModel);
  RotationCase{ring, {8, 8}, {12, 5}, RingBackend::Ntt16, 16, {}, 84}.expect(1024, nearModel);
}

TEST(MeasuredNoise, FloatingPointErrorOnEveryTarget) {
  forEachTarget([](const char *target) {
    for (int degree : {256, 2048})
      RotationCase{ringSecret(1, degree, -62), {26, 1}, {26, 1}, RingBackend::Fft, 2}.expect(
          768, envelope, target);
  });
}

TEST(MeasuredNoise, FloatingPointErrorAcrossShapes) {
  for (RingBackend backend : {RingBackend::Fft, RingBackend::Fftw}) {
    for (RotationCase test :
         std::initializer_list<RotationCase>{{ringSecret(1, 8192, -62), {15, 3}, {15, 3}},
                                             {ringSecret(8, 256, -62), {8, 6}, {8, 6}},
                                             {ringSecret(2, 512, -62), {24, 2}, {4, 6}}}) {
      test.backend = backend;
      test.steps = 2;
      test.expect(256, envelope);
    }
  }
}

TEST(MeasuredNoise, DigitsBelowTheAccumulatorsPrecisionAddNothing) {
  for (Gadget gadget : {Gadget{26, 2}, {16, 4}, {12, 5}})
    RotationCase{ringSecret(1, 512, -62), gadget, gadget}.expect(256, envelope);
}

// A square wave has its energy at the frequency where the secret's mean magnifies errors most.
TEST(MeasuredNoise, ASmoothClearTableIsNoNoisierThanARandomOne) {
  RotationCase test{ringSecret(1, 2048, -62), {26, 1}, {26, 1}, RingBackend::Fft, 4};
  Entropy entropy = Entropy::insecureForTests(7);
  Words boxes{Torus{1} << 62}, rotated(2 * 2048);
  MeanSquare errors;
  for (int round = 0; round < keyCount; ++round) {
    KeySet keys(test.keys(), entropy);
    RotationScratch scratch(keys.prepared.rotations[0]);
    for (int i = 0; i < 16; ++i) {
      Words selector = randomWords(test.steps + 1, entropy);
      blindRotate(std::array{RotationJob{rotated, selector, boxes, {}}}, keys.prepared.rotations[0],
                  scratch);
      for (Torus value : phaseOfGlwe(rotated, keys[0]))
        errors.add(std::abs(toReal(value)) - 0.25);
    }
  }
  expectRatio("rotation of a square wave", errors, test.model().total(), envelope);
}

TEST(MeasuredNoise, SumsOfTapsFollowTheCorrelation) {
  constexpr int degree = 512;
  std::vector<Tap> box, alternating;
  for (int i = 0; i < 8; ++i) {
    box.push_back({16 * i, 1});
    alternating.push_back({64 * i, i % 2 ? 3 : -2});
  }
  std::vector<std::pair<std::string, std::vector<Tap>>> patterns{
      {"8 equal taps", box},
      {"8 alternating taps", alternating},
      {"a near difference", {{0, 1}, {1, -1}}},
      {"a far difference", {{0, 1}, {degree - 32, -1}}}};

  RotationCase test{ringSecret(2, degree, -46), {21, 1}, {21, 1}, RingBackend::Fft, 8};
  std::vector<MeanSquare> measured(patterns.size());
  test.sample(4096, [&](std::span<const Torus> errors) {
    for (size_t i = 0; i < patterns.size(); ++i) {
      Torus sum = 0;
      for (Tap tap : patterns[i].second)
        sum += tap.weight * errors[tap.position];
      measured[i].add(sum);
    }
  });

  RotationNoise noise = test.model();
  ASSERT_GT(noise.correlated.value, 0.3 * noise.total().value);
  for (size_t i = 0; i < patterns.size(); ++i) {
    Variance predicted;
    for (Tap a : patterns[i].second) {
      for (Tap b : patterns[i].second) {
        double distance = double(std::abs(a.position - b.position));
        predicted +=
            double(a.weight * b.weight) *
            (distance == 0 ? noise.total() : (1 - 2 * distance / degree) * noise.correlated);
      }
    }
    expectRatio(patterns[i].first, measured[i], predicted);
  }
}

TEST(MeasuredNoise, Packing) {
  struct Case {
    SecretParameters secret;
    Gadget gadget;
    int boxes, packings;
    Bounds bounds = nearModel;
    RingBackend backend = RingBackend::Fft;
  };
  Entropy entropy = Entropy::insecureForTests(5);
  // The key's noise, the rounding and the floating-point error each dominate in turn.
  for (Case test : {Case{ringSecret(2, 256, -36), {12, 2}, 8, 1024},
                    {ringSecret(1, 512, -50), {10, 2}, 4, 1024},
                    {ringSecret(1, 256, -50), {10, 2}, 128, 64},
                    {ringSecret(1, 256, -50), {10, 2}, 1, 4096},
                    {ringSecret(1, 2048, -50.1), {16, 2}, 16, 256, envelope},
                    {ringSecret(1, 2048, -62), {20, 2}, 16, 512, envelope},
                    {ringSecret(1, 512, -39), {12, 2}, 8, 512, nearModel, RingBackend::Ntt16},
                    {ringSecret(1, 1024, -62), {20, 2}, 16, 256, nearModel, RingBackend::Ntt16}}) {
    PackingParameters packing{.backend = test.backend, .gadget = test.gadget};
    int width = test.secret.degree / test.boxes;
    MeanSquare errors;
    for (int round = 0; round < keyCount; ++round) {
      KeySet keys({.secrets = {test.secret}, .packings = {packing}}, entropy);
      PackingScratch scratch(keys.prepared.packings[0]);
      Words table(test.secret.dimension() + test.secret.degree);
      std::vector<Words> entries(test.boxes);
      for (int i = 0; i < test.packings / keyCount; ++i) {
        for (Words &entry : entries)
          entry = randomWords(lweWords(test.secret), entropy);
        pack(table, std::vector<LweView>(entries.begin(), entries.end()), test.boxes,
             keys.prepared.packings[0], scratch);
        Words lwe(lweWords(test.secret));
        for (int box = 0; box < test.boxes; ++box) {
          extract(lwe, table, std::array{Tap{box * width + i % (width / 2)}});
          errors.add(phase(lwe, keys[0]) - phase(entries[box], keys[0]));
        }
      }
    }
    expectRatio("packing " + describe(test.secret) + " " + describe(test.gadget) +
                    " P=" + std::to_string(test.boxes),
                errors, packingNoise(test.secret, packing, test.boxes), test.bounds);
  }
}

TEST(MeasuredNoise, BaseAwarePacking) {
  struct Case {
    SecretParameters secret;
    Gadget gadget;
    int boxes;
    /// The boxes share one key's noise, which equal digits must not make add up.
    bool equalEntries = false;
  };
  Entropy entropy = Entropy::insecureForTests(8);
  // The key's noise dominates in all but the last, where the rounding does.
  for (Case test : {Case{ringSecret(2, 256, -40), {24, 1}, 8},
                    {ringSecret(1, 256, -30), {9, 2}, 16},
                    {ringSecret(1, 256, -40), {24, 1}, 8, true},
                    {ringSecret(1, 256, -50), {16, 1}, 4}}) {
    PackingParameters packing{
        .gadget = test.gadget, .kind = PackingKind::BaseAware, .boxes = test.boxes};
    int width = test.secret.degree / test.boxes;
    MeanSquare errors;
    for (int round = 0; round < keyCount; ++round) {
      KeySet keys({.secrets = {test.secret}, .packings = {packing}}, entropy);
      PackingScratch scratch(keys.prepared.packings[0]);
      Words table(test.secret.dimension() + test.secret.degree), lwe(lweWords(test.secret));
      std::vector<Words> entries(test.boxes);
      for (int i = 0; i < 256 / test.boxes; ++i) {
        for (Words &entry : entries)
          entry = randomWords(lweWords(test.secret), entropy);
        if (test.equalEntries)
          std::ranges::fill(entries, entries[0]);
        pack(table, std::vector<LweView>(entries.begin(), entries.end()), test.boxes,
             keys.prepared.packings[0], scratch);
        for (int box = 0; box < test.boxes; ++box) {
          extract(lwe, table, std::array{Tap{box * width + (i + box) % (width / 2)}});
          errors.add(phase(lwe, keys[0]) - phase(entries[box], keys[0]));
        }
      }
    }
    expectRatio("base-aware " + describe(test.secret) + " " + describe(test.gadget) +
                    " P=" + std::to_string(test.boxes) + (test.equalEntries ? ", all equal" : ""),
                errors, packingNoise(test.secret, packing, test.boxes));
  }
}

/// So many boxes leave a margin of only 2.4 sigma, where failures can be counted.
TEST(MeasuredNoise, BootstrapsFailAsOftenAsPredicted) {
  constexpr int boxes = 32, perKey = 1024;
  KeyParameters parameters{.secrets = {ringSecret(1, 256, -45), smallSecret(64, 16, -14.3)},
                           .keySwitches = {{0, 1, {2, 6}}},
                           .rotations = {{.from = 1, .mask = {20, 1}, .body = {20, 1}}}};
  const SecretParameters &large = parameters.secrets[0], &small = parameters.secrets[1];
  constexpr Torus step = (Torus{1} << 63) / boxes;
  Words table(boxes), selector(lweWords(small)), rotated(2 * 256);
  for (int box = 0; box < boxes; ++box)
    table[box] = (2 * box + 1) * (step / 2);

  Entropy entropy = Entropy::insecureForTests(6);
  int failures = 0;
  for (int round = 0; round < keyCount; ++round) {
    KeySet keys(parameters, entropy);
    KeySwitchScratch switchScratch(keys.prepared.keySwitches[0]);
    RotationScratch scratch(keys.prepared.rotations[0]);
    for (int i = 0; i < perKey; ++i) {
      Words lwe = encryptOne(i % boxes * step, keys[0], entropy);
      keySwitch(std::array{KeySwitchJob{selector, lwe}}, keys.prepared.keySwitches[0],
                switchScratch);
      blindRotate(std::array{RotationJob{rotated, selector, table, {}}}, keys.prepared.rotations[0],
                  scratch);
      extract(lwe, rotated, std::array{Tap{}});
      failures += std::abs(toReal(phase(lwe, keys[0]) - table[i % boxes])) > toReal(step / 2);
    }
  }

  Variance noise = keySwitchNoise(large, small, parameters.keySwitches[0].gadget).total() +
                   modulusSwitchNoise(small, large.degree);
  double expected = keyCount * perKey * std::exp2(log2Failure(toReal(step / 2), noise));
  std::printf("failures: %d, model %.0f\n", failures, expected);
  ASSERT_GT(expected, 100);
  EXPECT_NEAR(failures, expected, 4 * std::sqrt(expected));
}

} // namespace
