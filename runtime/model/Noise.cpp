// docs/noise.md derives these formulas and compares them with measurements.
#include "runtime/model/Noise.h"

#include <bit>
#include <numbers>

namespace lutc {
namespace {

int log2Of(int powerOfTwo) { return std::countr_zero(unsigned(powerOfTwo)); }

/// The sum over all levels of a digit's mean square. Digits run from -B/2 to B/2, and the two ends
/// are half as likely as the rest.
double digitEnergy(Gadget gadget) {
  return gadget.levels * (std::ldexp(1.0, 2 * gadget.baseLog) + 2) / 12;
}

/// The error of rounding a uniform point of the torus to `bits` bits.
Variance roundingTo(int bits) { return {std::ldexp(1.0, -2 * bits) / 12}; }

Variance roundingTo(Gadget gadget) { return roundingTo(gadget.baseLog * gadget.levels); }

/// Noise is a Gaussian rounded to a whole number of units.
Variance freshNoise(const SecretParameters &secret) {
  return secret.variance() + roundingTo(secret.log2Modulus);
}

/// The floating-point error in each coefficient of a product of digits with uniform polynomials.
/// It is a share of the unreduced product's variance, and the share grows with the transform's
/// depth.
Variance productError(RingBackend backend, int degree, double energy) {
  double perStage = backend == RingBackend::Fftw ? 1.1 : 1.1;
  double relative = std::ldexp(perStage * log2Of(degree), -106);
  return {relative * degree * energy / 12};
}

} // namespace

KeySwitchNoise keySwitchNoise(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget) {
  double dimension = from.dimension();
  // Centring leaves each rounding error multiplied by s - 1/2, whose square is 1/4.
  return {.key = dimension * digitEnergy(gadget) * freshNoise(to),
          .rounding = dimension / 4 * roundingTo(gadget) + roundingTo(to.log2Modulus)};
}

Variance modulusSwitchNoise(const SecretParameters &secret, int degree) {
  int bits = log2Of(degree) + 1;
  if (bits >= secret.log2Modulus)
    return {};
  // Words of a narrow modulus are on a coarse grid, where ties are common.
  Variance perWord = roundingTo(bits) + 2 * roundingTo(secret.log2Modulus);
  return secret.dimension() / 4.0 * perWord;
}

RotationNoise rotationNoise(const SecretParameters &from, const SecretParameters &to,
                            const RotationParameters &rotation) {
  double steps = from.dimension();
  double secretWeight = to.dimension() / 2.0;
  double energy = to.rank * digitEnergy(rotation.mask) + digitEnergy(rotation.body);
  // A step's rounding error survives only where the key bit is 1.
  Variance maskRounding = steps / 2 * secretWeight * roundingTo(rotation.mask);
  Variance bodyRounding = steps / 2 * roundingTo(rotation.body);
  Variance fftPerWord = steps * productError(rotation.backend, to.degree, energy);
  return {.key = steps * to.degree * energy * freshNoise(to),
          .rounding = maskRounding + bodyRounding,
          .fft = (secretWeight + 1) * fftPerWord,
          .correlated = 0.5 * (maskRounding + secretWeight * fftPerWord)};
}

Variance packingNoise(const SecretParameters &secret, const PackingParameters &packing, int boxes) {
  double energy = secret.rank * digitEnergy(packing.gadget);
  double quarter = secret.dimension() / 4.0;
  Variance fftPerWord = productError(packing.backend, secret.degree, energy);
  // One automorphism's error, split by whether it was multiplied by the mean of the secret.
  Variance meanRounding = quarter * roundingTo(packing.gadget);
  Variance meanFft = quarter * fftPerWord;
  Variance independent =
      secret.degree * energy * freshNoise(secret) + meanRounding + meanFft + fftPerWord;

  Variance total = log2Of(boxes) * (independent + meanRounding + meanFft);
  // Each later step leaves `count` errors in a box, and spreading adds them up. The automorphism
  // alternates the signs of the rounding errors, so their correlated part all but cancels.
  for (double count = 2; count * boxes <= secret.degree; count *= 2) {
    double coherent = count * count - 2 * (count * count - 1) / (3 * boxes);
    total += count * independent + coherent * meanFft + 2.0 / boxes * meanRounding;
  }
  return total;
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

} // namespace lutc
