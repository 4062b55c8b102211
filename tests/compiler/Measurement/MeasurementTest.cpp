#include "compiler/Measurement/Measurement.h"
#include "compiler/Pipeline/Pipeline.h"
#include "frontend/Frontend.h"

#include "compiler/Measurement/Tally.h"
#include "runtime/base/Parallel.h"
#include "tests/compiler/TfhePlan.h"

#include <gmock/gmock.h>

#include <random>

namespace lutc::test {
namespace {

using mlir::Value;
using testing::ElementsAre;

/// A sum of `terms` Gaussians for each error, of which `shared` are the same throughout a cluster.
size_t worthOf(int clusters, int size, int shared, int terms) {
  constexpr double deviation = 0x1p40;
  std::mt19937_64 random(1);
  std::normal_distribution<double> gaussian(0, deviation);
  Tally tally;
  for (int i = 0; i < clusters; ++i) {
    Cluster cluster;
    double common = std::sqrt(shared) * gaussian(random);
    for (int j = 0; j < size; ++j)
      cluster.add(int64_t(common + std::sqrt(terms - shared) * gaussian(random)), {{1}}, {1});
    tally.add(cluster);
  }
  return tally.effectiveSamples();
}

TEST(Tally, DiscountsCorrelatedErrors) {
  EXPECT_NEAR(worthOf(4000, 16, 0, 1), 64000, 6400);
  EXPECT_NEAR(worthOf(4000, 16, 1, 1), 4000, 800);
  // With a correlation of r, m errors are worth m / (1 + (m - 1) r^2).
  EXPECT_NEAR(worthOf(4000, 16, 1, 2), 64000 / 4.75, 2700);
}

TEST(NoisePoint, JudgesFromBothSides) {
  auto verdictOf = [](double measured, bool isWorstCase) {
    return NoisePoint{"", 5000, {1}, {measured}, {1}, 3, 3, isWorstCase}.verdict();
  };
  EXPECT_EQ(verdictOf(1.09, false), Verdict::Agrees);
  EXPECT_EQ(verdictOf(1.11, false), Verdict::TooHigh);
  EXPECT_EQ(verdictOf(0.51, false), Verdict::Agrees);
  EXPECT_EQ(verdictOf(0.49, false), Verdict::TooLow);
  EXPECT_EQ(verdictOf(0.01, true), Verdict::WithinBound);
  EXPECT_EQ(verdictOf(1.11, true), Verdict::TooHigh);
}

/// Key noise outweighs rounding, which would follow the weight of so short a secret.
KeyParameters steadyKeys() {
  KeyParameters keys = toyKeys();
  keys.secrets[0].log2Sigma = -40;
  return keys;
}

std::vector<std::string> namesOf(const NoiseMeasurement &noise) {
  std::vector<std::string> names;
  names.reserve(noise.points.size());
  for (const NoisePoint &point : noise.points)
    names.push_back(point.name);
  return names;
}

/// Has every kind of noise. One of the packed entries is far noisier than the others.
struct VariedPlan : Plan {
  VariedPlan() : Plan(interfaceFor(steadyKeys(), {{"x", digits(2)}}, digits(3))) {
    Value rotation = rotate(x(0), table(identityTable()));
    Value one = extract(rotation), spread = extract(rotation, {255, 0, 1}, {-1, 1, 1});
    Value many = extract(rotation, {32, 64, 160}, {9, -7, 4});
    Value picked = extract(rotate(x(1), pack({one, spread, many, x(0)})));
    finish({picked, lookUp(one, identityTable()), builder.halve(at, spread)});
  }
};

TEST(Measurement, AgreesOnEveryKindOfNoise) {
  VariedPlan plan;
  NoiseMeasurement noise = measureNoise(*plan.module, 0, {.samples = 2000, .seed = 1});
  ASSERT_THAT(namesOf(noise),
              ElementsAre("encryption", "halving", "selector sum", "key switch", "modulus switch",
                          "packing, 8 boxes", "rotation: direct, many-lut", "rotation: multi-value",
                          "rotation: multi-value-extract", "rotation: packed table", "result"));
  for (const NoisePoint &point : noise.points) {
    SCOPED_TRACE(point.name);
    EXPECT_GE(point.samples, 2000U);
    EXPECT_EQ(point.verdict(), Verdict::Agrees) << point.ratio();
    EXPECT_LE(point.predicted.value, 1.000001 * point.allowed.value);
  }
  const NoisePoint &packed = noise.points[9];
  EXPECT_LT(packed.predicted.value, packed.allowed.value / 2);
}

/// Every CMUX here has the same difference between its operands, and so would have the same digits.
TEST(Measurement, RepeatedCmuxesAreNoNoisierThanPredicted) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::OwningOpRef<mlir::ModuleOp> program = compileText(context, R"(
      fn main(c: [bool; 4], start: u1, step: u1) -> u3 {
          let mut total = start;
          for x in c { total = if x { total + step } else { total }; }
          total
      })",
                                                          "repeats", llvm::errs());
  PlanOptions options;
  options.use.insert(Technique::InputGgsw);
  std::optional<lutc::Plan> plan = planWith(*program, options, {.selectorBits = 3, .digitBits = 3},
                                            Recipe().set(selectNested).set(inputGgsw));
  ASSERT_TRUE(plan);
  CheckedPlan checked = checkPlan(std::move(*plan), options);
  NoiseMeasurement noise = measureNoise(*checked.tfhe, 0, {.samples = 500, .seed = 7});
  EXPECT_THAT(namesOf(noise), testing::Contains("CMUXes"));
  for (const NoisePoint &point : noise.points)
    EXPECT_NE(point.verdict(), Verdict::TooHigh) << point.name << ": " << point.ratio();
}

TEST(Measurement, TalliesAndPublicOperandsAreNoNoisierThanPredicted) {
  for (const char *source :
       {"fn main(a: [u4; 3]) -> u6 { sum(a) }", "fn main(a: u6, b: public u6) -> bool { a < b }",
        "fn main(t: public [u4; 64], i: u6) -> u4 { t[i] }"}) {
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    mlir::OwningOpRef<mlir::ModuleOp> program = compileText(context, source, "test", llvm::errs());
    optimizeLut(*program);
    std::optional<lutc::Plan> plan = planWith(
        *program, {}, {.selectorBits = 1, .digitBits = 1},
        Recipe().set(inputGgswLevels).set(carryTally512).set(compareTerms).set(publicVertical));
    ASSERT_TRUE(plan) << source;
    CheckedPlan checked = checkPlan(std::move(*plan), {});
    NoiseMeasurement noise = measureNoise(*checked.tfhe, 0, {.samples = 300, .seed = 7});
    EXPECT_THAT(namesOf(noise), testing::Contains(testing::StartsWith("CMUXes"))) << source;
    for (const NoisePoint &point : noise.points)
      EXPECT_NE(point.verdict(), Verdict::TooHigh) << source << point.name << ": " << point.ratio();
  }
}

TEST(Measurement, ASeedFixesTheFiguresOnAnyThreads) {
  VariedPlan plan;
  auto measureOn = [&](int threads, uint64_t seed) {
    setThreadCount(threads);
    return formatJson(measureNoise(*plan.module, 0, {.samples = 50, .seed = seed}));
  };
  EXPECT_EQ(measureOn(1, 2), measureOn(3, 2));
  EXPECT_NE(measureOn(0, 2), measureOn(0, 3));
}

TEST(Measurement, MarksPublicWeightsAsAWorstCase) {
  Plan plan(interfaceFor(steadyKeys(), {{"x", digits(1)}, {"w", number(0, 3), true}}, digits(1)));
  plan.passPublicParameter(1);
  plan.finish({plan.builder.scale(plan.at, plan.x(0), 0, 3)});
  NoiseMeasurement noise = measureNoise(*plan.module, 0, {.seed = 4});
  ASSERT_THAT(namesOf(noise), ElementsAre("encryption", "result (worst case)"));
  const NoisePoint &result = noise.points[1];
  EXPECT_EQ(result.verdict(), Verdict::WithinBound);
  // The mean square of 0 to 3, over the square of the bound.
  EXPECT_NEAR(result.ratio() / (3.5 / 9), 1, result.tolerance());
}

TEST(Measurement, FindsNoiseThatThePlanUnderstates) {
  Interface interface = interfaceFor(steadyKeys(), {{"x", digits(1)}}, digits(1));
  interface.entries[0].parameters[0].maxVariance.value *= 0.8;
  Plan plan(interface);
  plan.finish({plan.x(0)});
  NoiseMeasurement noise = measureNoise(*plan.module, 0, {.seed = 5});
  EXPECT_EQ(noise.points.at(0).verdict(), Verdict::TooHigh);
  EXPECT_THAT(formatText(noise), testing::HasSubstr("disagree with the model: 2 of 2"));
}

TEST(Measurement, RunsOnlyAPartOfALongRow) {
  constexpr size_t length = 2000;
  Plan plan(interfaceFor(steadyKeys(), {{"x", digits(1)}}, digits(1)));
  Value digit = plan.x(0);
  for (size_t i = 0; i < length; ++i)
    digit = plan.lookUp(digit, identityTable());
  plan.finish({digit});
  NoiseMeasurement noise = measureNoise(*plan.module, 0, {.samples = 500, .seed = 6});
  EXPECT_LT(noise.rotations, length / 4);
  for (const NoisePoint &point : noise.points)
    EXPECT_EQ(point.verdict(), Verdict::Agrees) << point.name << ": " << point.ratio();
}

} // namespace
} // namespace lutc::test
