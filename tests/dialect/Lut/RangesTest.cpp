// Compares inference with the values that occur, for every pair of small ranges.
#include "dialect/Lut/Ranges.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace lutc::lut {
namespace {

std::vector<Range> rangesWithin(int lo, int hi) {
  std::vector<Range> ranges;
  for (int first = lo; first <= hi; ++first)
    for (int last = first; last <= hi; ++last)
      ranges.push_back({first, last});
  return ranges;
}

Range image(const Range &range, const std::function<Range(const BigInt &)> &map) {
  Range all = map(range.lo);
  for (BigInt value = range.lo + 1; value <= range.hi; ++value)
    all = hull(all, map(value));
  return all;
}

Range only(const BigInt &value) { return {value, value}; }

using Check = std::function<bool(const Range &a, const Range &b, const Range &inferred,
                                 const Range &occurring)>;

void expectForAll(Binary kind, int reach, const Check &check) {
  bool isShift = kind == Binary::Shl || kind == Binary::Shr;
  for (const Range &a : rangesWithin(-reach, reach)) {
    for (const Range &b : rangesWithin(isShift ? 0 : -reach, reach)) {
      Range inferred = binaryRange(kind, a, b);
      Range occurring = image(a, [&](const BigInt &x) {
        return image(b, [&](const BigInt &y) { return only(evaluate(kind, x, y)); });
      });
      ASSERT_TRUE(inferred.contains(occurring) && check(a, b, inferred, occurring))
          << "kind " << int(kind) << " on " << a.str() << " and " << b.str() << " infers "
          << inferred.str() << " and gives " << occurring.str();
    }
  }
}

TEST(Ranges, ArithmeticShiftsAndComparisonsGiveTheLeastRange) {
  for (Binary kind : {Binary::Mul, Binary::Div, Binary::FloorDiv, Binary::Shl, Binary::Shr,
                      Binary::Less, Binary::Equal, Binary::Min, Binary::Max})
    expectForAll(kind, 5, [](auto &, auto &, auto &inferred, auto &occurring) {
      return inferred == occurring;
    });
}

TEST(Ranges, RemainderLiesTowardZeroAndBelowTheDivisor) {
  expectForAll(Binary::Rem, 6, [](auto &a, auto &b, auto &inferred, auto &) {
    return hull(a, {0, 0}).contains(inferred) &&
           (b.contains(0) || absRange(inferred).hi < absRange(b).hi);
  });
}

TEST(Ranges, BitwiseResultsFitTheOperandsType) {
  for (Binary kind : {Binary::And, Binary::Or, Binary::Xor})
    expectForAll(kind, 6, [&](auto &a, auto &b, auto &inferred, auto &) {
      for (const Range &operand : {a, b})
        if (kind == Binary::And && operand.lo >= 0 && !Range{0, operand.hi}.contains(inferred))
          return false;
      Range both = hull(a, b);
      return (both.lo < 0 ? signedRange(both.bits()) : unsignedRange(both.bits()))
          .contains(inferred);
    });
}

TEST(Ranges, UnaryOperationsGiveTheLeastRange) {
  for (const Range &a : rangesWithin(-7, 7)) {
    EXPECT_TRUE(squareRange(a) == image(a, [](auto &x) { return only(x * x); })) << a.str();
    EXPECT_TRUE(absRange(a) == image(a, [](auto &x) { return only(abs(x)); })) << a.str();
    for (int weight : {-3, 0, 2})
      EXPECT_TRUE(scaleRange(a, weight) == image(a, [&](auto &x) { return only(x * weight); }));
  }
}

TEST(Ranges, PopcountIsAtMostTheBitLength) {
  for (const Range &a : rangesWithin(0, 33)) {
    Range inferred = popcountRange(a);
    EXPECT_TRUE(inferred.contains(image(a, [](auto &x) { return only(popcount(x)); }))) << a.str();
    EXPECT_TRUE(inferred.hi <= bitLength(a.hi)) << a.str();
  }
}

TEST(Evaluate, FollowsTheLanguageAtTheEdges) {
  auto at = [](Binary kind, int a, const BigInt &b) { return evaluate(kind, a, b).get_si(); };
  EXPECT_EQ(at(Binary::Div, -7, 2), -3);
  EXPECT_EQ(at(Binary::FloorDiv, -7, 2), -4);
  EXPECT_EQ(at(Binary::Div, 7, 0), 0);
  EXPECT_EQ(at(Binary::FloorDiv, 7, 0), 0);
  EXPECT_EQ(at(Binary::Rem, -7, 2), -1);
  EXPECT_EQ(at(Binary::Rem, -7, 0), -7);
  EXPECT_EQ(at(Binary::Shr, -7, 1), -4);
  EXPECT_EQ(at(Binary::Shr, -7, powerOfTwo(64)), -1);
  EXPECT_EQ(at(Binary::Shr, 7, powerOfTwo(64)), 0);
  EXPECT_EQ(at(Binary::Shl, 0, powerOfTwo(64)), 0);
  EXPECT_EQ(at(Binary::And, -2, 7), 6);
  EXPECT_EQ(wrap(-9, {-3, 3}).get_si(), -2);
}

} // namespace
} // namespace lutc::lut
