// From an error's variance and tail to the chance that it passes a margin.
#include "runtime/model/Noise.h"

#include <numbers>
#include <utility>

namespace lutc {
namespace {

/// The argument of least value, for a function with one minimum between 0 and 1.
template <class Function>
double argumentOfMinimum(Function function) {
  constexpr double ratio = std::numbers::phi - 1;
  double low = 0, high = 1, left = 1 - ratio, right = ratio;
  double atLeft = function(left), atRight = function(right);
  for (int step = 0; step < 24; ++step) {
    if (atLeft < atRight) {
      high = std::exchange(right, left);
      left = high - ratio * (high - low);
      atRight = std::exchange(atLeft, function(left));
    } else {
      low = std::exchange(left, right);
      right = low + ratio * (high - low);
      atLeft = std::exchange(atRight, function(right));
    }
  }
  return left;
}

/// The logarithm of the products' moment-generating function at `slope` is at most that of a
/// Gaussian with this many times their variance.
double inflationAt(double slope, Variance tail) {
  double share = slope * slope * tail.value;
  return -std::log1p(-share) / share;
}

} // namespace

double deviationsFor(double log2Chance) {
  double low = 0, high = 2 + 2 * std::sqrt(-log2Chance);
  for (int step = 0; step < 40; ++step) {
    double middle = (low + high) / 2;
    (log2Failure(middle, {1}) > log2Chance ? low : high) = middle;
  }
  return high;
}

double log2Failure(double margin, Variance variance) {
  if (margin <= 0)
    return 0;
  double x = margin / std::sqrt(2 * variance.value);
  if (x < 25)
    return std::log2(std::erfc(x));
  // erfc underflows soon after; from here its asymptotic series is good to eight digits.
  double series = 1 - 1 / (2 * x * x) + 3 / (4 * x * x * x * x);
  return -x * x * std::numbers::log2e + std::log2(series * std::numbers::inv_sqrtpi / x);
}

double log2Failure(double margin, Variance gaussian, ProductNoise products) {
  Variance total = gaussian + products.variance, tail = std::min(products.tail, products.variance);
  if (tail.value <= 0 || margin <= 0)
    return log2Failure(margin, total);
  double steepest = std::min(margin / total.value, 1 / std::sqrt(tail.value));
  auto exponentAt = [&](double share) {
    double slope = share * steepest;
    Variance inflated = gaussian + inflationAt(slope, tail) * products.variance;
    return slope * (slope * inflated.value / 2 - margin);
  };
  return std::min(0.0, 1 + std::numbers::log2e * exponentAt(argumentOfMinimum(exponentAt)));
}

Room roomBeside(ProductNoise products, double margin, double log2Chance) {
  double exponent = (1 - log2Chance) * std::numbers::ln2;
  // The first of these is the best slope for a Gaussian alone, and products only lower it.
  double steepest = std::min(2 * exponent / margin, 1 / std::sqrt(products.tail.value));
  auto roomAt = [&](double share) {
    double slope = share * steepest;
    return Room{{2 * (slope * margin - exponent) / (slope * slope)},
                inflationAt(slope, products.tail)};
  };
  return roomAt(
      argumentOfMinimum([&](double share) { return -roomAt(share).beside(products.variance); }));
}

} // namespace lutc
