#include "dialect/Lut/Builder.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace lutc::lut {
namespace {

struct BuilderTest : testing::Test {
  BuilderTest() { ops.setInsertionPointToEnd(module->getBody()); }

  Value input(const Range &range, bool isPublic = false) {
    return builder.input(loc, 0, 0, range, isPublic);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OpBuilder ops{&context};
  Location loc = ops.getUnknownLoc();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  Builder builder{ops, *module};
};

TEST_F(BuilderTest, PackedIntegersKeepTheirValuesAtEveryWidth) {
  for (unsigned bits = 0; bits < 140; ++bits) {
    BigInt edge = powerOfTwo(bits);
    std::vector<BigInt> values{0, -1, edge - 1, -edge};
    auto packed = IntegersAttr::get(&context, values);
    ASSERT_EQ(packed.size(), values.size());
    EXPECT_EQ(packed.getBytesEach(), bits / 8 + 1);
    for (auto [index, value] : llvm::enumerate(values))
      EXPECT_EQ(packed[index].get_str(), value.get_str());
  }
}

TEST_F(BuilderTest, SumGathersTerms) {
  Value a = input({0, 7}), b = input({-2, 2}), five = builder.constant(loc, 5);
  auto sum =
      builder.sum(loc, {{a, 2}, {b, 1}, {five, 3}, {a, -5}, {b, -1}}, 1).getDefiningOp<SumOp>();
  ASSERT_EQ(sum.getNumOperands(), 1U);
  EXPECT_EQ(sum.getWeight(0).get_si(), -3);
  EXPECT_EQ(sum.getConstantValue().get_si(), 16);
  EXPECT_EQ(rangeOf(sum).str(), "-5..16");
}

TEST_F(BuilderTest, SharesConstantsAndTables) {
  EXPECT_TRUE(builder.constant(loc, 1) == builder.less(loc, input({0, 1}), input({2, 3})));
  EXPECT_TRUE(builder.table(loc, {1, 2, 4}) == builder.table(loc, {1, 2, 4}));
  EXPECT_FALSE(builder.table(loc, {1, 2, 4}) == builder.table(loc, {1, 2, 5}));
}

TEST_F(BuilderTest, SelectionsSeeOnlyReachableChoices) {
  Value index = input({1, 3}), wide = input({0, 1000}), a = input({0, 3}), b = input({5, 6});
  EXPECT_EQ(rangeOf(builder.pick(loc, index, {wide, a, b, a, wide})).str(), "0..6");
  EXPECT_EQ(rangeOf(builder.lookup(loc, builder.table(loc, {99, 4, -2, 1, 99}), index)).str(),
            "-2..4");
}

TEST_F(BuilderTest, ResultIsPublicOnlyIfAllOperandsAre) {
  Value open = input({-3, 3}, true), secret = input({0, 3});
  Value square = builder.mul(loc, open, open);
  EXPECT_TRUE(isPublic(square));
  EXPECT_EQ(rangeOf(square).str(), "0..9");
  EXPECT_FALSE(isPublic(builder.mul(loc, square, secret)));
}

TEST_F(BuilderTest, AssumeTightensAndFolds) {
  Value product = builder.mul(loc, input({0, 3}), input({0, 3}));
  EXPECT_EQ(rangeOf(builder.assume(product, {-5, 4})).str(), "0..4");
  EXPECT_TRUE(builder.assume(product, {4, 9}) == builder.constant(loc, 4));
}

} // namespace
} // namespace lutc::lut
