#include "compiler/Calibration/Coefficients.h"
#include "compiler/Calibration/CostsFile.h"
#include "compiler/Calibration/Rig.h"
#include "runtime/base/Error.h"

#include <gmock/gmock.h>

#include <random>

namespace lutc {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

KeyParameters keysOf(int dimension, int degree, int rank, int levels,
                     RingBackend backend = RingBackend::Fft) {
  Gadget gadget{4, levels};
  return {
      .secrets = {{.rank = rank, .degree = degree, .log2Sigma = -8},
                  {.rank = dimension, .log2Modulus = 32, .log2Sigma = -8}},
      .keySwitches = {{.to = 1, .gadget = {4, levels + 2}}},
      .rotations = {{.from = 1, .backend = backend, .mask = gadget, .body = gadget}},
      .packings = {{.backend = backend, .gadget = gadget}},
      .ggsws = {
          {.backend = backend, .gadget = gadget, .conversion = gadget, .schemeSwitch = gadget}}};
}

Workload workOf(const BatchWork &batch, unsigned threads = 1) {
  Workload work;
  work.add(batch, threads);
  return work;
}

/// What a machine with exactly these costs would measure.
std::vector<Timing> timingsUnder(const Costs &costs, bool withFftw = true) {
  std::vector<KeyParameters> shapes;
  for (int degree = 256; degree <= 32768; degree *= 2) {
    shapes.push_back(keysOf(700, degree, 1, 2));
    shapes.push_back(keysOf(500, degree, 5, 1));
  }
  for (int dimension : {64, 128, 256})
    shapes.push_back(keysOf(dimension, 512, 3, 1));
  shapes.push_back(keysOf(600, 512, 3, 1));
  shapes.back().packings[0].kind = PackingKind::BaseAware;
  for (int levels : {1, 4}) {
    shapes.push_back(keysOf(600, 512, 3, 1));
    shapes.back().ggsws[0] = {
        .kind = GgswKind::KeySwitch, .gadget = {4, levels}, .conversion = {4, 1}};
  }
  shapes.push_back(keysOf(600, 2048, 1, 2));
  shapes.back().rotations[0].limbs = {2, 16};
  for (auto [degree, rank, levels] :
       {std::tuple{512, 1, 1}, {512, 1, 6}, {512, 6, 1}, {4096, 2, 2}})
    shapes.push_back(keysOf(600, degree, rank, levels, RingBackend::Ntt16));
  for (auto [kind, window] :
       {std::pair{RotationKind::Unfolded, 4}, {RotationKind::Automorphism, 16}})
    for (int dimension : {16, 600}) {
      shapes.push_back(keysOf(dimension, 512, 1, 1));
      shapes.back().rotations[0].kind = kind;
      shapes.back().rotations[0].window = window;
      shapes.back().keySwitches[0].kind =
          window == 4 ? KeySwitchKind::Lookup : KeySwitchKind::Seeded;
    }
  if (withFftw)
    shapes.push_back(keysOf(600, 1024, 2, 1, RingBackend::Fftw));
  const std::vector<BatchWork> batches{{.rotations = {1}},
                                       {.rotations = {8}},
                                       {.keySwitches = {1}},
                                       {.keySwitches = {16}},
                                       {.packings = 1, .packedEntries = 8},
                                       {.packings = 2, .packedEntries = 4},
                                       {.terms = 64, .outputs = 4},
                                       {.terms = 64, .outputs = 64},
                                       {.taps = 64, .outputs = 8},
                                       {.inputs = 8},
                                       {.ggsws = 2},
                                       {.givenGgsws = 2},
                                       {.diagrams = 1, .cmuxes = 32},
                                       {.diagrams = 1, .cmuxes = 1, .leaves = 64},
                                       {}};
  std::vector<Timing> timings;
  for (const KeyParameters &keys : shapes)
    for (const BatchWork &batch : batches) {
      Timing &timing = timings.emplace_back(Timing{keys, workOf(batch), 8});
      timing.seconds = timing.predictedSeconds(costs);
    }
  return timings;
}

/// Each coefficient is from one to three times its default.
Costs otherMachine(unsigned seed) {
  std::mt19937 random(seed);
  Costs costs;
  for (const Coefficient &coefficient : coefficientsOf(costs))
    *coefficient.value *= 1 + double(random() % 1000) / 500;
  // Only a fetch that shows in some time can be measured.
  costs.rotationFetch *= 3;
  return costs;
}

void expectNear(Costs got, Costs wanted, double tolerance) {
  std::vector<Coefficient> a = coefficientsOf(got), b = coefficientsOf(wanted);
  for (size_t i = 0; i < a.size(); ++i)
    EXPECT_NEAR(*a[i].value / *b[i].value, 1, tolerance) << a[i].name;
}

TEST(Model, CutsEachThreadsShareIntoEvenPasses) {
  KeyLoad load = workOf({.rotations = {33}}, 2).rotations[0];
  EXPECT_EQ(load.count, 17);
  EXPECT_EQ(load.passes, (decltype(load.passes){0, 0, 0, 0, 1, 2}));
  EXPECT_EQ(groupCount(33, CpuBackend::rotationGroup, 2), 2 * 3);
}

TEST(Model, ABatchSharesTheFetchOfItsKey) {
  auto secondsEach = [](const Costs &costs, double count) {
    return Timing{keysOf(800, 2048, 1, 2), workOf({.keySwitches = {count}}), 4}.predictedSeconds(
               costs) /
           count;
  };
  EXPECT_GT(secondsEach({}, 1), 2 * secondsEach({}, 16));
  Costs cached{.cacheBytes = 1e10};
  EXPECT_NEAR(secondsEach(cached, 1) / secondsEach(cached, 16), 1, 0.01);
}

TEST(Model, ARotationNeverGetsFasterWithALongerSecret) {
  for (double count : {1, 3, 8}) {
    double before = 0;
    for (int dimension = 4; dimension <= 1400; dimension += 4) {
      double seconds =
          Timing{keysOf(dimension, 256, 6, 1), workOf({.rotations = {count}}), 4}.predictedSeconds(
              {});
      EXPECT_GT(seconds, before) << dimension;
      before = seconds;
    }
  }
}

TEST(Fit, KnowsEveryCoefficient) {
  Costs costs;
  EXPECT_EQ(coefficientsOf(costs).size() * sizeof(double), offsetof(Costs, device));
}

TEST(Fit, RecoversKnownCoefficients) {
  for (unsigned seed : {1, 2}) {
    Calibration fit = fitCosts(timingsUnder(otherMachine(seed)));
    expectNear(fit.costs, otherMachine(seed), 0.01);
    EXPECT_LT(fit.worstError, 0.001);
  }
}

TEST(Fit, AveragesOutNoiseAndReportsIt) {
  std::vector<Timing> timings = timingsUnder(otherMachine(4));
  std::mt19937 random(5);
  for (Timing &timing : timings)
    timing.seconds *= random() % 2 ? 1.03 : 0.97;
  Calibration fit = fitCosts(timings);
  EXPECT_EQ(fit.timings, timings.size());
  EXPECT_NEAR(fit.rmsError, 0.025, 0.006);
  EXPECT_NEAR(fit.costs.termWord / otherMachine(4).termWord, 1, 0.03);
}

TEST(Fit, GivesZeroRatherThanANegativeCost) {
  Costs impossible;
  impossible.outputWord = -0.2 * impossible.termWord;
  EXPECT_EQ(fitCosts(timingsUnder(impossible)).costs.outputWord, 0);
}

TEST(Fit, KeepsTheFactorOfABackEndThatWasNotTimed) {
  EXPECT_EQ(fitCosts(timingsUnder(otherMachine(1), false)).costs.fftwFactor, Costs().fftwFactor);
}

TEST(Fit, RefusesATimeOfZero) {
  std::vector<Timing> timings = timingsUnder({});
  timings[3].seconds = 0;
  EXPECT_THROW(fitCosts(timings), Error);
}

TEST(Rig, RunsEachStageAndCountsItsWork) {
  Rig rig(keysOf(16, 256, 2, 1));
  EXPECT_EQ(rig.switchKeys(16).work.keySwitches[0].count, 16);
  EXPECT_EQ(rig.rotate(8, 32, 3).work.taps, 8 * 32 * 3);
  EXPECT_EQ(rig.pack(2, 16).work.packedEntries, 32);
  EXPECT_EQ(rig.sum(Rig::maxOutputs, 2).work.terms, 2 * Rig::maxOutputs);
  EXPECT_EQ(rig.runEmptyBatches(5).work.batches, 5);
}

TEST(CostsFile, RoundTrips) {
  EXPECT_EQ(parseCosts(formatCosts({}), "a.json"), Costs());
  expectNear(parseCosts(formatCosts({otherMachine(1)}), "a.json"), otherMachine(1), 1e-3);
}

/// The default file, with another value for one key.
std::string fileWith(const std::string &key, const std::string &value) {
  std::string text = formatCosts({});
  size_t start = text.find("\"" + key + "\": ") + key.size() + 4;
  return text.replace(start, text.find_first_of(",\n", start) - start, value);
}

TEST(CostsFile, NamesEachFault) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "line 1 is not valid JSON"},
      {fileWith("version", "1 1"), "line 3 is not valid JSON"},
      {fileWith("product", "NaN"), "is not valid JSON"},
      {std::string(100000, '[') + std::string(100000, ']'), "it is not a costs file"},
      {fileWith("format", "\"report\""), "it is not a costs file"},
      {fileWith("version", "null"), "it has no version number"},
      {fileWith("version", "99"), "it has version 99, but this lutc reads version"},
      {R"({"format": "lutc-costs", "version": 1})", "it has no object 'costs'"},
      {R"({"format": "lutc-costs", "version": 1, "costs": {}})", "'transform_256' is missing"},
      {fileWith("product", "\"1\""), "'product' must be a number, not a JSON string"},
      {fileWith("product", "-1e-9"), "'product' is -1e-09, but must be from 0 to 1"},
      {fileWith("product", "1e300"), "'product' is 1e+300, but must be from 0 to 1"},
      {fileWith("product", "1e999"), "too large to be finite"},
      {fileWith("transform_512", "0"), "'transform_512' is 0, but"},
      {fileWith("product", "0, \"produce\": 0"), "there is no cost 'produce'"}};
  for (const auto &[text, message] : faults)
    EXPECT_THAT([&] { parseCosts(text, "a.json"); },
                ThrowsMessage<Error>(AllOf(HasSubstr("'a.json'"), HasSubstr(message))));
}

} // namespace
} // namespace lutc
