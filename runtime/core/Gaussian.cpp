// Box and Muller's method. The logarithm, sine and cosine are series written out here because the
// C library's branch on their arguments and look them up in tables.
#include "runtime/core/Random.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace lutc {

/// The natural logarithm of a positive normal number.
static double logarithm(double x) {
  // Split x into 2^exponent times a mantissa between sqrt(1/2) and sqrt(2).
  auto bits = std::bit_cast<int64_t>(x);
  int64_t exponent = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  auto mantissa = std::bit_cast<double>(bits - (exponent << 52));
  double ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
#pragma GCC unroll 16
  for (int power = 21; power >= 1; power -= 2)
    sum = sum * (ratio * ratio) + 2.0 / power;
  return ratio * sum + double(exponent) * std::numbers::ln2;
}

/// Taylor's series for cos x, if `first` is 0, or sin x / x, if it is 1. Good for |x| <= pi/2.
static double trigonometricSeries(double x, int first) {
  double sum = 1;
#pragma GCC unroll 16
  for (int power = 20 + first; power > first; power -= 2)
    sum = 1 - sum * (x * x * (1.0 / (power * (power - 1))));
  return sum;
}

static uint64_t nearestInteger(double x) {
  constexpr double shifter = 0x1.8p52;
  return std::bit_cast<uint64_t>(x + shifter) - std::bit_cast<uint64_t>(shifter);
}

/// Turns two uniform words into two independent Gaussian integers.
static void makePair(uint64_t &first, uint64_t &second, double sigma) {
  double uniform = double(int64_t(first >> 1 | 1)) * 0x1p-63;
  double radius = sigma * std::sqrt(std::abs(2 * logarithm(uniform)));
  // The angle covers half a turn, and the spare bit of the first word picks the half.
  double angle = double(int64_t(second)) * (std::numbers::pi * 0x1p-64);
  radius = std::bit_cast<double>(std::bit_cast<uint64_t>(radius) ^ first << 63);
  first = nearestInteger(radius * trigonometricSeries(angle, 0));
  second = nearestInteger(radius * angle * trigonometricSeries(angle, 1));
}

void RandomStream::fillGaussian(std::span<uint64_t> out, double log2Sigma) {
  // A double cannot tell the integers of a wide Gaussian apart. So it picks a step, of about
  // sigma / 2^32, and the bits below the step are drawn uniformly.
  int lowBits = std::max(0, int(log2Sigma) - 32);
  uint64_t lowMask = (uint64_t{1} << lowBits) - 1;
  double sigma = std::exp2(log2Sigma - lowBits);

  std::array<uint64_t, 256> high, low{};
  while (!out.empty()) {
    size_t count = std::min(out.size(), high.size()), pairs = (count + 1) / 2;
    fill(std::span(high).first(2 * pairs));
    if (lowBits != 0)
      fill(std::span(low).first(count));
    for (size_t i = 0; i < pairs; ++i)
      makePair(high[i], high[pairs + i], sigma);
    for (size_t i = 0; i < count; ++i)
      out[i] = (high[i] << lowBits) + (low[i] & lowMask) - lowMask / 2;
    out = out.subspan(count);
  }
  wipe(high.data(), sizeof high);
  wipe(low.data(), sizeof low);
}

} // namespace lutc
