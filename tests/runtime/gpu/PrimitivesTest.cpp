// Each step on the GPU against the same on the processor, under the same keys.
#include "runtime/exec/Devices.h"
#include "runtime/kernels/Kernels.h"
#include "tests/runtime/Crypto.h"

#include <array>

namespace lutc::test {
namespace {

class Both {
public:
  explicit Both(const KeyParameters &parameters)
      : secrets(generateSecretKeys(parameters, entropy)) {
    lutc_register_fftw();
    SeededKeys seeded = generateEvaluationKeys(secrets, entropy);
    for (Device device : {Device::Cpu, Device::Cuda})
      keys.push_back(loadKeys(seeded, device));
  }

  /// `step(primitives)` gives GLWE ciphertexts under secret 0, back to back.
  template <class Step>
  void expectSamePhases(Step step, double tolerance) const {
    Words cpu = step(*keys[0]->makePrimitives()), gpu = step(*keys[1]->makePrimitives());
    size_t words = glweWords(secrets.parameters.secrets[0]);
    for (size_t at = 0; at < cpu.size(); at += words) {
      Words expected = phaseOfGlwe(std::span(cpu).subspan(at, words), secrets.secrets[0]);
      ASSERT_GT(largestDistance(expected, Words(expected.size())), 100 * tolerance);
      ASSERT_LT(largestDistance(phaseOfGlwe(std::span(gpu).subspan(at, words), secrets.secrets[0]),
                                expected),
                tolerance);
    }
  }

  std::vector<Words> encrypt(const Words &phases) {
    std::vector<Words> all;
    for (Torus each : phases)
      all.push_back(encryptOne(each, secrets.secrets[0], entropy));
    return all;
  }

  Entropy entropy = Entropy::insecureForTests(7);
  SecretKeys secrets;
  std::vector<std::unique_ptr<LoadedKeys>> keys;
};

std::vector<LweView> viewsOf(const std::vector<Words> &all) { return {all.begin(), all.end()}; }

TEST(GpuPrimitives, KeySwitchesOfEveryKindGiveTheSameWords) {
  using enum KeySwitchKind;
  using enum Distribution;
  for (auto [to, gadget, kind, large] :
       {std::tuple{smallSecret(41, 16, -14), Gadget{2, 6}, Product, Binary},
        {smallSecret(1100, 32, -19), {7, 3}, Product, Uniform5},
        {smallSecret(40, 32, -28), {30, 1}, Seeded, Binary},
        {smallSecret(40, 16, -12), {5, 3}, Lookup, Binary},
        {{3, 16, Binary, 32, -19}, {3, 5}, Lookup, Binary},
        {{5, 4, Ternary, 16, -14}, {1, 16}, Product, Binary}}) {
    SecretParameters from{2, 256, large, 64, -50};
    Both both({.secrets = {from, to}, .keySwitches = {{0, 1, gadget, kind}}});
    std::vector<Words> inputs = both.encrypt(randomWords(11, both.entropy));
    std::vector<Words> outputs[2];
    for (int side : {0, 1}) {
      outputs[side].assign(inputs.size(), Words(lweWords(to)));
      std::vector<KeySwitchJob> jobs(inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i)
        jobs[i] = {outputs[side][i], inputs[i]};
      both.keys[side]->makePrimitives()->keySwitch(0, jobs);
    }
    // Only the processor rounds the body.
    Torus unit = Torus{1} << (64 - to.log2Modulus);
    for (Words &words : outputs[1])
      words.back() = (words.back() + unit / 2) & -unit;
    EXPECT_EQ(outputs[0], outputs[1]);
  }
}

/// Of a packed table, a clear one and two interleaved ones, in turn.
void expectSameRotations(const SecretParameters &ring, RotationParameters key, size_t count = 3,
                         Distribution small = Distribution::Binary) {
  SCOPED_TRACE(testing::Message() << "N = " << ring.degree << ", k = " << ring.rank << ", kind "
                                  << int(key.kind) << ", " << count << " at once");
  key.from = 1;
  constexpr int dimension = 5;
  Both both({.secrets = {ring, {dimension, 1, small, 32, -20}}, .rotations = {key}});
  size_t words = glweWords(ring);
  Words selectors = randomWords(count * (dimension + 1), both.entropy);
  Words table = randomWords(words, both.entropy);
  both.expectSamePhases(
      [&](Primitives &device) {
        Words out(count * words);
        std::vector<RotationJob> jobs(count);
        for (size_t i = 0; i < count; ++i) {
          jobs[i] = {std::span(out).subspan(i * words, words),
                     std::span(selectors).subspan(i * (dimension + 1), dimension + 1)};
          if (i % 3 == 0)
            jobs[i].encryptedTable = table;
          else
            jobs[i].boxes = std::span(table).first(8), jobs[i].stride = i % 3;
        }
        device.blindRotate(0, jobs);
        return out;
      },
      1e-3);
}

TEST(GpuPrimitives, EveryTeamKernelRotates) {
  // More than any GPU spreads over clusters.
  constexpr size_t many = 75;
  for (const gpu::KernelFacts &each : gpu::kernelFacts) {
    if (each.parts == 0)
      continue;
    SecretParameters ring = ringSecret(each.parts - 1, 1 << each.degreeLog, -55);
    expectSameRotations(ring, {.mask = {23, 1}, .body = {21, 1}}, each.isSpread ? 1 : many);
    expectSameRotations(ring, {.mask = {11, 3}, .body = {14, 2}}, each.isSpread ? 1 : many);
    expectSameRotations(ring, {.mask = {23, 1}, .body = {9, 3}}, each.isSpread ? 1 : 3);
  }
}

TEST(GpuPrimitives, RotatesInAnyRing) {
  for (auto [rank, degree] : {std::pair{1, 256}, {7, 512}, {1, 8192}, {1, 32768}})
    expectSameRotations(ringSecret(rank, degree, -55), {.mask = {15, 2}, .body = {23, 1}},
                        degree == 8192 ? 6 : 3);
}

TEST(GpuPrimitives, RotatesUnderEveryKindOfKey) {
  using enum RotationKind;
  constexpr RingBackend fft = RingBackend::Fft, ntt = RingBackend::Ntt16;
  constexpr Gadget two{15, 2};
  SecretParameters ring = ringSecret(2, 512, -50);
  expectSameRotations(ring, {0, 0, GinxTernary, fft, two, two}, 3, Distribution::Ternary);
  expectSameRotations(ring, {0, 0, Ginx, fft, two, two, {3, 16}, 90, -80});
  expectSameRotations(ring, {0, 0, Ginx, ntt, two, two, {}, 70, -62});
  expectSameRotations(ring, {.backend = RingBackend::Fftw, .mask = two, .body = two});
  for (RingBackend backend : {fft, ntt}) {
    expectSameRotations(ring, {0, 0, Unfolded, backend, two, two, {}, 64, 0, 3});
    if (backend == RingBackend::Fft)
      expectSameRotations(ring, {0, 0, UnfoldedSpectra, backend, two, two, {}, 64, 0, 2});
    expectSameRotations(ring, {0, 0, Ginx, backend, {8, 6}, {8, 6}, {}, 64, 0, 0, {5, 4}});
    for (RotationKind kind : {Automorphism, AutomorphismSparse})
      expectSameRotations(ring, {0, 0, kind, backend, two, two, {}, 64, 0, 40}, 3,
                          Distribution::Gaussian);
  }
}

TEST(GpuPrimitives, PacksTables) {
  SecretParameters ring = ringSecret(2, 256, -55);
  for (PackingParameters key : {PackingParameters{.gadget = {12, 3}},
                                {.gadget = {20, 2}, .limbs = {2, 20}},
                                {.gadget = {12, 2}, .kind = PackingKind::BaseAware, .boxes = 8}}) {
    Both both({.secrets = {ring}, .packings = {key}});
    for (size_t count : {1, 5, 8}) {
      std::vector<Words> entries = both.encrypt(randomWords(count, both.entropy));
      both.expectSamePhases(
          [&](Primitives &device) {
            Words out(glweWords(ring));
            device.pack(0, out, viewsOf(entries), 8);
            return out;
          },
          key.kind == PackingKind::Trace ? 1e-6 : 1e-18);
    }
  }
}

TEST(GpuPrimitives, FollowsDiagramsOnBitsOfEveryKind) {
  SecretParameters ring = ringSecret(2, 512, -60);
  Gadget gadget{7, 3}, fine{8, 6};
  for (GgswParameters key :
       {GgswParameters{0, GgswKind::Trace, RingBackend::Fft, gadget, fine, fine},
        {0, GgswKind::Trace, RingBackend::Ntt16, gadget, fine, fine},
        {0, GgswKind::KeySwitch, RingBackend::Fft, gadget, {22, 2}},
        {0, GgswKind::Given, RingBackend::Fft, gadget}}) {
    if (key.kind == GgswKind::KeySwitch)
      ring = ringSecret(1, 256, -60);
    Both both({.secrets = {ring}, .ggsws = {key}});
    Encoding encoding{.digitBits = 1, .phaseBits = 1, .form = Form::Ggsw, .gadget = gadget};
    SeededCiphertexts given =
        encryptPhases(Words{0, Torus{1} << 63}, encoding, both.secrets.secrets[0], both.entropy);
    std::vector<Words> levels[]{
        both.encrypt({0, 0, 0}),
        both.encrypt({gadget.weight(0), gadget.weight(1), gadget.weight(2)})};
    size_t words = glweWords(ring);
    Words leaves = randomWords(3 * words, both.entropy);
    both.expectSamePhases(
        [&](Primitives &device) {
          Buffer bits[]{Buffer(device.ggswBytes(0)), Buffer(device.ggswBytes(0))};
          for (int bit : {0, 1})
            if (key.kind == GgswKind::Given)
              device.readGgsw(0, bits[bit].data(), {encoding, given.bodies, given.seed}, bit);
            else
              device.makeGgsw(0, bits[bit].data(), viewsOf(levels[bit]));
          DiagramBit zero{bits[0].data()}, one{bits[1].data()};
          std::array used{zero, one, DiagramBit{.isSet = true}, DiagramBit{}, one, zero};
          auto leaf = [&](size_t i, GlweRef) { return GlweView(leaves).subspan(i * words, words); };
          constexpr int32_t nodes[]{0, ~1, ~2, 1, ~0, 0, 2, ~0, 1, 3, 2, 1},
              turns[]{9, -77, 130, 5}, distances[]{3, 40};
          Words out(2 * words);
          device.runDiagram(0, std::span(out).first(words),
                            {DiagramView(nodes, turns), used, distances, leaf, 5});
          device.runDiagram(0, std::span(out).last(words),
                            {DiagramView({}), used, distances, leaf, 6});
          return out;
        },
        1e-3);
  }
}

TEST(GpuPrimitives, MultipliesCiphertexts) {
  SecretParameters ring = ringSecret(2, 256, -62);
  Both both(
      {.secrets = {ring},
       .ggsws = {{0, GgswKind::Product, RingBackend::Fft, {10, 5}, {8, 7}, {10, 5}, {2, 30}}}});
  constexpr int bits = 14;
  constexpr Torus unit = Torus{1} << (64 - bits);
  std::vector<Words> left = both.encrypt({30 * unit, 5 * unit, -7 * unit});
  std::vector<Words> right = both.encrypt({20 * unit, -9 * unit, 11 * unit});
  both.expectSamePhases(
      [&](Primitives &device) {
        Words out(glweWords(ring));
        device.tensorProduct(0, out, viewsOf(left), viewsOf(right), bits);
        EXPECT_NEAR(toReal(phaseOfGlwe(out, both.secrets.secrets[0])[0]) * (1 << bits), 478, 0.1);
        return out;
      },
      1e-5);
}

} // namespace
} // namespace lutc::test
