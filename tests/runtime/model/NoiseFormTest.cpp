#include "runtime/model/NoiseForm.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace lutc {
namespace {

NoiseForm source(NoiseSource id, double variance = 1) {
  return NoiseForm::independent(id, {variance});
}

NoiseForm combine(NoiseForm a, double weight, const NoiseForm &b) {
  a.add(weight, b);
  return a;
}

double varianceOf(const NoiseForm &form) { return form.variance().value; }

NoiseForm products(NoiseSource id, double variance, double tail) {
  NoiseForm factor = source(id);
  return NoiseForm::productsOf(std::array<const NoiseForm *, 1>{&factor}, {{variance}, {tail}});
}

TEST(NoiseForm, TailsGrowOnlyWhereProductsShareASource) {
  NoiseForm x = products(0, 16, 4), sibling = products(0, 16, 9), other = products(1, 16, 1);
  EXPECT_DOUBLE_EQ(combine(x, 3, other).tail().value, 9);
  EXPECT_DOUBLE_EQ(varianceOf(combine(x, 3, other)), 160);
  EXPECT_DOUBLE_EQ(combine(x, -1, sibling).tail().value, 25);
  EXPECT_DOUBLE_EQ(combine(x, 5, source(2)).tail().value, 4);
  EXPECT_DOUBLE_EQ(x.scaledByAtMost(2).tail().value, 16);
  std::array<const NoiseForm *, 3> all{&x, &other, &sibling};
  EXPECT_DOUBLE_EQ(NoiseForm::anyOf(all).tail().value, 9);
  // On one path their digits differ, so the tails of one source add and not their roots.
  EXPECT_DOUBLE_EQ(NoiseForm::someOf(all, {48}).tail().value, 13);
  EXPECT_DOUBLE_EQ(combine(NoiseForm::loose(4, {4}), 1, other).tail().value, 9);
}

TEST(NoiseForm, AddsWeightsBeforeSquaring) {
  NoiseForm x = source(0, 4), y = source(1, 9);
  EXPECT_EQ(varianceOf(combine(x, 1, x)), 16);
  EXPECT_EQ(varianceOf(combine(x, -2, y)), 40);
  EXPECT_EQ(combine(x, -1, x).termCount(), 0U);
  EXPECT_EQ(varianceOf(NoiseForm()), 0);
}

TEST(NoiseForm, MatchesTheDoubleSumOverTaps) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<NoiseTap> taps(1 + random() % 20);
    for (NoiseTap &tap : taps)
      tap = {double(random() % 32) / 32, double(random() % 9) - 4};
    double white = 0, correlated = 0;
    for (const NoiseTap &a : taps)
      for (const NoiseTap &b : taps) {
        white += a.position == b.position ? a.weight * b.weight : 0;
        correlated += a.weight * b.weight * (1 - 2 * std::abs(a.position - b.position));
      }
    RotationNoise noise{.key = {1}, .rounding = {3}, .correlated = {1}};
    std::span<const NoiseTap> all = taps;
    NoiseForm halves = combine(NoiseForm::extracted(7, all.first(all.size() / 2), noise), 1,
                               NoiseForm::extracted(7, all.subspan(all.size() / 2), noise));
    EXPECT_NEAR(varianceOf(halves), 3 * white + correlated, 1e-9);
    EXPECT_NEAR(varianceOf(NoiseForm::extractedBound(7, taps)),
                std::max(white, (white + correlated) / 2), 1e-9);
  }
}

TEST(NoiseForm, NeverCancelsLooseNoise) {
  NoiseForm loose = NoiseForm::loose(3);
  EXPECT_EQ(varianceOf(combine(loose, -1, loose)), 36);
  EXPECT_EQ(varianceOf(combine(loose, -1, source(5, 4))), 25);
}

TEST(NoiseForm, TiesLooseNoiseOnlyToItsOwnSources) {
  NoiseForm x = source(1), y = source(2, 4), later = source(3);
  NoiseForm either = NoiseForm::anyOf(std::array<const NoiseForm *, 2>{&x, &y});
  EXPECT_EQ(varianceOf(either), 4);
  EXPECT_EQ(varianceOf(combine(either, -1, x)), 9);
  EXPECT_EQ(varianceOf(combine(either, -1, later)), 5);
  EXPECT_DOUBLE_EQ(varianceOf(combine(either, 1, later.scaledByAtMost(3))), 13);
  EXPECT_EQ(varianceOf(combine(either, -1, y.scaledByAtMost(3))), 64);
}

TEST(NoiseForm, FoldsALongChainWithoutLoss) {
  NoiseForm total;
  for (NoiseSource id = 0; id < 5000; ++id) {
    total.add(1, source(id));
    ASSERT_LE(total.termCount(), NoiseForm::maxTerms);
  }
  EXPECT_NEAR(varianceOf(total), 5000, 1e-6);
}

TEST(NoiseForm, NeverUnderstatesAfterFolding) {
  constexpr size_t sources = 3000;
  std::mt19937 random(2);
  std::vector<std::pair<NoiseForm, std::vector<double>>> forms;
  for (int i = 0; i < 12; ++i) {
    auto &[form, exact] = forms.emplace_back(NoiseForm(), std::vector<double>(sources));
    size_t first = random() % (sources - 700);
    for (size_t id = first, end = first + 300 + random() % 400; id < end; ++id)
      form.add(exact[id] = 1, source(id));
  }
  for (int i = 0; i < 200; ++i) {
    auto [form, exact] = forms[random() % forms.size()];
    const auto &[other, otherExact] = forms[random() % forms.size()];
    double weight = random() % 2 ? 1 : -1, variance = 0;
    form.add(weight, other);
    for (size_t id = 0; id < sources; ++id) {
      exact[id] += weight * otherExact[id];
      variance += exact[id] * exact[id];
    }
    EXPECT_GE(varianceOf(form), variance * (1 - 1e-12));
    forms.emplace_back(form, exact);
  }
}

} // namespace
} // namespace lutc
