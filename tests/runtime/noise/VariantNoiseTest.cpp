// The noise of the exact back end and of each kind of rotation. Errors are taken against the table
// turned by the right amount, so these also show that each kind turns as it should.
#include "tests/runtime/noise/Comparison.h"

using namespace lutc;
using namespace lutc::test;

namespace {

constexpr RingBackend fft = RingBackend::Fft, ntt = RingBackend::Ntt16;

TEST(VariantNoise, ExactRotation) {
  using enum Distribution;
  for (const RotationCase &test : std::initializer_list<RotationCase>{
           {{2, 512, Uniform5, 64, -25.4}, {9, 2}, {10, 1}, ntt},
           {{2, 512, Gaussian, 64, -25.6}, {7, 2}, {7, 2}, ntt, 8},
           {ringSecret(3, 512, -36.7), {18, 1}, {18, 1}, ntt, 8},
           {ringSecret(1, 2048, -50.1), {25, 1}, {25, 1}, ntt, 8},
           {ringSecret(1, 1024, -62), {20, 3}, {20, 3}, ntt, 4},
           {ringSecret(1, 512, -50), {28, 2}, {28, 2}, ntt, 4, {}, 76},
           {ringSecret(1, 512, -50), {30, 2}, {30, 2}, ntt, 4, {}, 84}})
    test.expect(512, nearModel);
}

TEST(VariantNoise, UnfoldedRotation) {
  // The key's noise dominates with the larger base, and the rounding with the smaller.
  for (RingBackend backend : {fft, ntt, RingBackend::Fftw})
    for (auto [window, baseLog] : {std::pair{2, 20}, {2, 14}, {4, 20}, {8, 20}})
      RotationCase{.ring = ringSecret(1, 512, -38),
                   .mask = {baseLog, 1},
                   .body = {baseLog, 1},
                   .backend = backend,
                   .steps = window == 2 ? 9 : 8,
                   .kind = RotationKind::Unfolded,
                   .window = window}
          .expect(512, baseLog == 20 && window == 2 ? envelope : nearModel,
                  "unfolded by " + std::to_string(window));
}

TEST(VariantNoise, SummedSpectra) {
  forEachTarget([](const char *target) {
    for (auto [rank, degree, levels] : {std::tuple{1, 2048, 1}, {2, 1024, 1}, {1, 2048, 2}}) {
      Gadget gadget{levels == 1 ? 27 : 24, levels};
      RotationCase{.ring = ringSecret(rank, degree, -62),
                   .mask = gadget,
                   .body = gadget,
                   .steps = 8,
                   .kind = RotationKind::UnfoldedSpectra,
                   .window = 2}
          .expect(512, envelope, std::string("summed spectra on ") + target);
    }
  });
  for (int baseLog : {20, 14})
    RotationCase{.ring = ringSecret(1, 512, -38),
                 .mask = {baseLog, 1},
                 .body = {baseLog, 1},
                 .steps = 9,
                 .kind = RotationKind::UnfoldedSpectra,
                 .window = 2}
        .expect(512, nearModel, "summed spectra");
}

RotationCase walking(RotationKind kind, RingBackend backend, int baseLog, Distribution small) {
  return {.ring = ringSecret(1, 512, -38),
          .mask = {baseLog, 1},
          .body = {baseLog, 1},
          .backend = backend,
          .steps = 40,
          .kind = kind,
          .small = small,
          .window = 32};
}

// The model takes the most automorphisms that a selector can need.
TEST(VariantNoise, RotationByAutomorphisms) {
  for (RotationKind kind : {RotationKind::Automorphism, RotationKind::AutomorphismSparse})
    for (auto [backend, baseLog, small] : {std::tuple{fft, 20, Distribution::Binary},
                                           {fft, 14, Distribution::Uniform5},
                                           {ntt, 18, Distribution::Gaussian}})
      walking(kind, backend, baseLog, small).expect(256, {0.8, 1.05}, std::string(nameOf(kind)));
}

TEST(VariantNoise, AutomorphismsLeaveCoefficientsUncorrelated) {
  for (RotationKind kind : {RotationKind::Automorphism, RotationKind::AutomorphismSparse}) {
    RotationCase test = walking(kind, fft, 14, Distribution::Binary);
    ASSERT_EQ(test.model().correlated.value, 0);
    for (size_t distance : {1, 64}) {
      MeanSquare sums;
      test.sample(256, [&](std::span<const Torus> errors) {
        for (size_t first = 0; first < 64; ++first)
          sums.add(errors[first] + errors[first + distance] + errors[first + 2 * distance] +
                   errors[first + 4 * distance]);
      });
      expectRatio("4 taps after " + std::string(nameOf(kind)), sums, 4 * test.model().total(),
                  {0.75, 1.1});
    }
  }
}

TEST(VariantNoise, RotationThroughAMonomial) {
  // The rows' errors dominate with the larger base, and the rounding with the smaller.
  for (RingBackend backend : {fft, ntt})
    for (Gadget monomial : {Gadget{8, 3}, {4, 2}})
      RotationCase{.ring = ringSecret(1, 512, -52),
                   .mask = {14, 2},
                   .body = {14, 2},
                   .backend = backend,
                   .steps = 4,
                   .monomial = monomial}
          .expect(512, nearModel, "monomial " + describe(monomial));
}

TEST(VariantNoise, SharingASelectorChangesNoWord) {
  RotationCase unfolded{.ring = ringSecret(1, 512, -38),
                        .mask = {18, 1},
                        .body = {18, 1},
                        .steps = 12,
                        .kind = RotationKind::Unfolded,
                        .window = 4};
  RotationCase monomial{.ring = ringSecret(1, 512, -52),
                        .mask = {14, 2},
                        .body = {14, 2},
                        .steps = 4,
                        .monomial = {5, 3}};
  for (const RotationCase &test : {unfolded, monomial}) {
    Entropy entropy = Entropy::insecureForTests(1);
    KeySet keys(test.keys(), entropy);
    const RotationKey &key = keys.prepared.rotations[0];
    std::array selectors{randomWords(test.steps + 1, entropy),
                         randomWords(test.steps + 1, entropy)};
    std::vector<Words> tables, together(6, Words(glweWords(test.ring)));
    std::vector<RotationJob> jobs;
    for (int which : {0, 0, 0, 1, 1, 0})
      jobs.push_back({together[jobs.size()],
                      selectors[which],
                      {},
                      tables.emplace_back(randomWords(glweWords(test.ring), entropy))});
    RotationScratch scratch(key);
    blindRotate(jobs, key, scratch);
    for (RotationJob job : jobs) {
      Words alone(job.out.size());
      GlweView shared = std::exchange(job.out, alone);
      RotationScratch fresh(key);
      blindRotate({&job, 1}, key, fresh);
      EXPECT_TRUE(std::ranges::equal(alone, shared));
    }
  }
}

} // namespace
