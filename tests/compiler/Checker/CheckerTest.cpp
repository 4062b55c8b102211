#include "compiler/Checker/Checker.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/Generations.h"
#include "runtime/model/Noise.h"
#include "tests/compiler/TfhePlan.h"

#include <gmock/gmock.h>

namespace lutc::test {
namespace {

using mlir::Value;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const KeyParameters keys = secureKeys();
const RotationNoise rotated = rotationNoise(keys.secrets[1], keys.secrets[0], keys.rotations[0]);

Interface secure(size_t results) { return interfaceFor(keys, {{"x", digits(4)}}, digits(results)); }

Interface composable(size_t results, Variance largest) {
  Interface interface = secure(results);
  interface.composable = true;
  interface.entries[0].parameters[0].maxVariance = largest;
  interface.entries[0].results[0].maxVariance = largest;
  return interface;
}

/// The results' variances as multiples of `scale`.
void expectVariances(Plan &plan, Variance scale, const std::vector<double> &expected) {
  std::vector<double> found;
  PlanAnalysis analysis = analyzePlan(*plan.module);
  for (Variance variance : analysis.entries[0].resultVariances)
    found.push_back(variance.value / scale.value);
  EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-5), expected));
}

std::vector<std::string> violationsOf(Plan &plan, PlanLimits limits = {}) {
  return findViolations(analyzePlan(*plan.module), limits);
}

TEST(Checker, AddsWeightsBeforeSquaring) {
  Plan plan(secure(4));
  Value x = plan.x(0), y = plan.x(1);
  plan.finish({plan.sum({x, x}, {1, 1}), plan.sum({x, y}, {1, 1}),
               plan.sum({plan.sum({x, y}, {3, 1}), x}, {1, -3}), plan.sum({x, plan.x(0)}, {1, 1})});
  expectVariances(plan, keys.secrets[0].variance(), {4, 2, 1, 4});
}

TEST(Checker, CorrelatesTheTapsOfOneRotation) {
  Plan plan(secure(4));
  Value rotation = plan.rotate(plan.x(0), plan.table(identityTable()));
  Value first = plan.extract(rotation), second = plan.extract(rotation, {256}, {1});
  plan.finish({plan.extract(rotation, {0, 256}, {1, 1}), plan.sum({first, second}, {1, -1}),
               plan.extract(rotation, {0, 1024}, {1, 1}),
               plan.sum({first, plan.lookUp(plan.x(1), identityTable())}, {1, 1})});
  double covariance = 0.75 * rotated.correlated.value / rotated.total().value;
  ASSERT_GT(covariance, 0.05);
  expectVariances(plan, rotated.total(), {2 + 2 * covariance, 2 - 2 * covariance, 2, 2});
}

TEST(Checker, SeesARotationThatIsRepeatedOnOneKeySwitch) {
  Plan plan(secure(2));
  Value selector = plan.builder.keySwitch(plan.at, plan.x(0), 0);
  auto read = [&] {
    return plan.extract(plan.builder.rotate(plan.at, selector, plan.table(identityTable()), 0));
  };
  Value first = read();
  plan.finish({plan.sum({first, read()}, {1, 1}),
               plan.sum({first, plan.lookUp(plan.x(0), identityTable())}, {1, 1})});
  expectVariances(plan, rotated.total(), {4, 2});
}

TEST(Checker, LetsPublicTablesOnOneSelectorBeEqual) {
  Plan plan(interfaceFor(keys, {{"x", digits(1)}, {"p", number(0, 3), true}}, digits(1)));
  plan.passPublicParameter(1);
  Value selector = plan.builder.keySwitch(plan.at, plan.x(0), 0);
  auto read = [&](Torus step) {
    Value table = plan.pack({plan.builder.publicValue(plan.at, 0, 0, step)});
    return plan.extract(plan.builder.rotate(plan.at, selector, table, 0));
  };
  plan.finish({plan.sum({read(unit), read(2 * unit)}, {1, 1})});
  EXPECT_GE(analyzePlan(*plan.module).entries[0].resultVariances[0].value,
            4 * rotated.total().value);
}

TEST(Checker, AddsTheDeviationsOfComposableInputs) {
  Plan plan(composable(2, rotated.total()));
  Value x = plan.x(0);
  plan.finish({plan.sum({x, plan.x(1)}, {1, -1}),
               plan.sum({x, plan.lookUp(plan.x(1), identityTable())}, {1, 1})});
  expectVariances(plan, rotated.total(), {4, 4});
}

TEST(Checker, ReadsTheNoisiestEntryOfAPackedTable) {
  Plan plan(secure(2));
  Value entry = plan.lookUp(plan.x(0), identityTable());
  Value read = plan.extract(plan.rotate(plan.x(1), plan.pack({entry, plan.sum({entry}, {3})})));
  plan.finish({read, plan.sum({read, entry}, {1, -1})});
  double packed = packingNoise(keys.secrets[0], keys.packings[0], 8).value / rotated.total().value;
  expectVariances(plan, rotated.total(), {9 + 1 + packed, 16 + 1 + packed});
}

TEST(Checker, LetsBaseAwareTablesShareTheErrorOfAnEntry) {
  Interface interface = secure(2);
  PackingParameters &packing = interface.keys.packings[0];
  packing = {.gadget = {20, 1}, .kind = PackingKind::BaseAware, .boxes = 8};
  Plan plan(interface);
  Value entry = plan.lookUp(plan.x(0), identityTable());
  Value once = plan.pack({entry}), twice = plan.pack({entry, entry});
  Value first = plan.extract(plan.rotate(plan.x(1), once));
  Value second = plan.extract(plan.rotate(plan.x(2), twice));
  plan.finish({first, plan.sum({first, second}, {1, 1})});
  double packed = packingNoise(keys.secrets[0], packing, 8).value / rotated.total().value;
  expectVariances(plan, rotated.total(), {1 + packed + 1, 4 * (1 + packed) + 2});
}

TEST(Checker, HalvesAnErrorAndRemembersItsSource) {
  Plan plan(secure(2));
  Value value = plan.lookUp(plan.x(0), identityTable()), half = plan.builder.halve(plan.at, value);
  plan.finish({half, plan.sum({half, value}, {1, 1})});
  expectVariances(plan, rotated.total(), {0.25, 2.25});
}

TEST(Checker, ScalesByTheBoundAndChecksIt) {
  for (unsigned bound : {5, 4}) {
    Plan plan(interfaceFor(keys, {{"x", digits(1)}, {"p", number(-5, 2), true}}, digits(2)));
    plan.passPublicParameter(1);
    Value x = plan.x(0), scaled = plan.builder.scale(plan.at, x, 0, bound);
    plan.finish({plan.sum({scaled, x}, {1, -1}), plan.builder.publicValue(plan.at, 0, 0, unit)});
    expectVariances(plan, keys.secrets[0].variance(), {(bound + 1.0) * (bound + 1), 0});
    if (bound == 5)
      EXPECT_THAT(violationsOf(plan), IsEmpty());
    else
      EXPECT_THAT(violationsOf(plan), ElementsAre(HasSubstr("in -5..2, as if its size")));
  }
}

TEST(Checker, FollowsAPublicBitToTheNoisierLeafAndChecksThatItIsOne) {
  for (int highest : {1, 2}) {
    KeyParameters withBits = keys;
    withBits.ggsws = {{.kind = GgswKind::Given, .gadget = {10, 3}}};
    Plan plan(
        interfaceFor(withBits, {{"x", digits(1)}, {"p", number(0, highest), true}}, digits(1)));
    plan.passPublicParameter(1);
    Value x = plan.x(0), bit = plan.builder.publicBit(plan.at, 0, 0);
    plan.finish({plan.extract(
        plan.builder.diagram(plan.at, bit, {x, plan.sum({x}, {3})}, {0, ~0, ~1}, {}, 0))});
    expectVariances(plan, keys.secrets[0].variance(), {9});
    EXPECT_EQ(llvm::count(violationsOf(plan), "'main' follows a public slot that is not a bit"),
              highest - 1);
  }
}

TEST(Checker, RefusesAPublicSlotThatIsTooWide) {
  Plan plan(interfaceFor(keys, {{"p", number(0, powerOfTwo(31)), true}}, digits(1)));
  plan.passPublicParameter(0);
  plan.finish({plan.builder.publicValue(plan.at, 0, 0, unit)});
  EXPECT_THAT(violationsOf(plan), ElementsAre(HasSubstr("does not fit in 32 bits")));
}

TEST(Checker, SumsTheFailuresOfRotationsAndDecryptions) {
  Plan plan(secure(2));
  Value selector = plan.builder.keySwitch(plan.at, plan.x(0), 0);
  Value centred = plan.builder.rotate(plan.at, selector, plan.table(identityTable()), 0);
  Value off = plan.builder.rotate(plan.at, selector, plan.pack({plan.x(1)}), 0);
  Value noisy = plan.sum({plan.extract(centred)}, {30});
  plan.finish({noisy, plan.extract(off, {3, 251}, {1, 1})});

  PlanAnalysis analysis = analyzePlan(*plan.module, KeepVariances::Yes);
  const EntryAnalysis &entry = analysis.entries[0];
  EXPECT_EQ(entry.keySwitches, 1U);
  EXPECT_EQ(entry.packings, 1U);
  ASSERT_EQ(entry.rotations.size(), 2U);
  Variance switched =
      keys.secrets[0].variance() + keySwitchNoise(keys.secrets[0], keys.secrets[1], {3, 5}).total();
  Variance total = switched + modulusSwitchNoise(keys.secrets[1], 2048);
  EXPECT_DOUBLE_EQ(entry.noises.at(selector).variance.value, switched.value);
  EXPECT_DOUBLE_EQ(entry.rotations[1].total.value, total.value);
  EXPECT_EQ(entry.rotations[0].margin, 1.0 / 32);
  EXPECT_EQ(entry.rotations[1].margin, 1.0 / 32 - 5.0 / 4096);

  double chance = std::exp2(log2Failure(1.0 / 32, total)) +
                  std::exp2(log2Failure(1.0 / 32 - 5.0 / 4096, total)) +
                  std::exp2(log2Failure(1.0 / 32, 900 * rotated.total()));
  EXPECT_NEAR(entry.log2Failure, std::log2(chance), 1e-6);
  EXPECT_THAT(violationsOf(plan, {.log2Failure = entry.log2Failure + 0.01}), IsEmpty());
  EXPECT_THAT(violationsOf(plan, {.log2Failure = entry.log2Failure - 0.01}),
              ElementsAre(HasSubstr("'main' fails with probability")));
}

TEST(Checker, CountsANoisyDecryptionAsAFailure) {
  Plan plan(secure(1));
  plan.finish({plan.sum({plan.lookUp(plan.x(0), identityTable())}, {200})});
  EXPECT_NEAR(analyzePlan(*plan.module).entries[0].log2Failure,
              log2Failure(1.0 / 32, 40000 * rotated.total()), 1e-6);
}

std::vector<std::string> violationsOfOneLookup(const Interface &interface, PlanLimits limits = {}) {
  Plan plan(interface);
  plan.finish({plan.lookUp(plan.x(0), identityTable())});
  return violationsOf(plan, limits);
}

TEST(Checker, RefusesInsecureSecretsAndUnderstatedInputs) {
  Interface interface = secure(1);
  interface.keys.secrets[1].rank = 600;
  EXPECT_THAT(violationsOfOneLookup(interface), ElementsAre(HasSubstr("secret 1, of dimension")));
  interface = secure(1);
  interface.entries[0].parameters[0].maxVariance.value /= 2;
  EXPECT_THAT(violationsOfOneLookup(interface), ElementsAre(HasSubstr("a fresh encryption has")));
}

TEST(Checker, LimitsTheKeyFileToTheByte) {
  uint64_t bytes = evalKeyFileBytes(keys);
  EXPECT_THAT(violationsOfOneLookup(secure(1), {.evalKeyBytes = bytes}), IsEmpty());
  EXPECT_THAT(violationsOfOneLookup(secure(1), {.evalKeyBytes = bytes - 1}),
              ElementsAre(HasSubstr("the evaluation key takes")));
}

TEST(Checker, HoldsAComposableResultToItsEncoding) {
  EXPECT_THAT(violationsOfOneLookup(composable(1, rotated.total())), IsEmpty());
  EXPECT_THAT(violationsOfOneLookup(composable(1, 0.99 * rotated.total())),
              ElementsAre(HasSubstr("result digit 0")));
  Interface interface = composable(1, rotated.total());
  interface.entries[0].parameters[0].phaseBits = 5;
  EXPECT_THAT(violationsOfOneLookup(interface),
              ElementsAre(HasSubstr("'x' of 'main' shares a type with the result of 'main'")));
}

TEST(Checker, CountsWhatShrinkingAddsToALastingResult) {
  Interface interface = composable(1, 2 * rotated.total());
  interface.composable = false;
  EntryInterface &entry = interface.entries[0];
  entry.results[0].isLasting = entry.parameters[0].isLasting = true;
  entry.results[0].shrinking = {40};
  EXPECT_THAT(violationsOfOneLookup(interface), IsEmpty());
  entry.results[0].shrinking = {14};
  EXPECT_THAT(violationsOfOneLookup(interface), ElementsAre(HasSubstr("result digit 0")));
  entry.results[0].isLasting = false;
  EXPECT_THAT(violationsOfOneLookup(interface), IsEmpty());
}

TEST(Checker, HoldsOnlyAddedSecretsToTheRuleForNewOnes) {
  Interface interface = composable(1, rotated.total());
  KeyCounts existing = countsOf(interface.keys);
  SecretParameters old{.rank = 4, .degree = 512, .log2Sigma = -50.1};
  interface.keys.extensions = {existing};
  interface.keys.secrets.push_back(old);
  Plan plan(interface);
  plan.finish({plan.lookUp(plan.x(0), identityTable())});
  EXPECT_THAT(violationsOf(plan, {.existing = existing}),
              testing::Contains(HasSubstr("has less than 128 bits")));
  EXPECT_THAT(violationsOf(plan, {.existing = countsOf(interface.keys)}), IsEmpty());
}

/// Returns a lookup, and then `x[0]` as a second member, in an encoding of its own.
std::vector<std::string> violationsOfPair(const Shape &second, const Encoding &encoding) {
  Interface interface = composable(1, rotated.total());
  interface.entries[0].signature.result = tupleOf({digits(1), second});
  interface.entries[0].results.push_back(encoding);
  Plan plan(interface);
  plan.finish({plan.lookUp(plan.x(0), identityTable()), plan.x(0)});
  return violationsOf(plan);
}

TEST(Checker, HoldsEachMemberOfAResultToItsOwnEncoding) {
  Encoding looser{.digitBits = 3, .phaseBits = 4, .maxVariance = 2 * rotated.total()};
  EXPECT_THAT(violationsOfPair(number(0, 6), looser), IsEmpty());
  EXPECT_THAT(
      violationsOfPair(number(0, 7), looser),
      testing::Contains(HasSubstr("member 1 of the result of 'main' shares a type with member 0")));
  Encoding tighter = looser, finer = looser;
  tighter.maxVariance = 0.5 * rotated.total();
  EXPECT_THAT(violationsOfPair(number(0, 6), tighter), ElementsAre(HasSubstr("result digit 1")));
  finer.phaseBits = 20;
  EXPECT_THAT(violationsOfPair(number(0, 6), finer),
              ElementsAre(HasSubstr("fails with probability")));
}

} // namespace
} // namespace lutc::test
