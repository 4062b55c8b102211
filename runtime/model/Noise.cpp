// docs/noise.md derives these formulas and compares them with measurements.
#include "runtime/model/Noise.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace lutc {
namespace {

int log2Of(int powerOfTwo) { return std::countr_zero(unsigned(powerOfTwo)); }

/// A digit's mean square. Digits run from -B/2 to B/2, and the two ends
/// are half as likely as the rest.
double digitEnergy(Gadget gadget) { return (std::ldexp(1.0, 2 * gadget.baseLog) + 2) / 12; }

/// The error of rounding a uniform point of the torus to `bits` bits.
Variance roundingTo(int bits) { return {std::ldexp(1.0, -2 * bits) / 12}; }

Variance roundingTo(Gadget gadget) { return roundingTo(gadget.baseLog * gadget.levels); }

/// Noise is a Gaussian rounded to a whole number of units.
Variance freshNoise(const SecretParameters &secret) {
  return secret.variance() + roundingTo(secret.log2Modulus);
}

/// A product's floating-point error, as a share of its variance before reduction, times 2^106.
struct RelativeError {
  /// The mean over all frequencies, and the value at the lowest ones, which are all that the mean
  /// of a binary secret picks up.
  double overall, lowest;
};

/// Fitted for degrees 256 to 32768, to the noisiest instruction set at each.
constexpr RelativeError fftErrors[] = {{11.0, 10.7}, {11.2, 10.7}, {13.5, 13.5}, {14.3, 13.2},
                                       {15.7, 15.7}, {18.1, 18.1}, {19.9, 19.9}, {21.2, 21.2}};
/// Fitted likewise, plus a twentieth because FFTW picks its algorithm by processor.
constexpr RelativeError fftwErrors[] = {{11.3, 7.6},  {13.3, 8.5},  {14.4, 8.9},  {15.5, 9.4},
                                        {17.5, 10.4}, {18.8, 11.0}, {22.8, 11.9}, {23.7, 12.5}};

/// The sum of products of digits with the rows of a matrix, in the order that they are added.
class Product {
public:
  void addRows(int count, double energyOfEach) {
    accumulated += count * (sum + (count + 1) / 2.0 * energyOfEach);
    sum += count * energyOfEach;
  }

  double energy() const { return sum; }
  /// The variance of a coefficient of the product with uniform rows, before reduction modulo 1.
  double unreduced(int degree) const { return degree * sum / 12; }

  struct Error {
    Variance overall, lowest;
  };

  /// The floating-point error in each coefficient of the result.
  Error error(RingBackend backend, int degree) const {
    bool fftw = backend == RingBackend::Fftw;
    int index = std::clamp(log2Of(degree), 8, 15) - 8;
    RelativeError transforms = (fftw ? fftwErrors : fftErrors)[index];
    // Each row rounds the running sum again: twice in our kernel, once over FFTW.
    double additions = (fftw ? 0.18 : 0.36) * accumulated / sum;
    Variance unit{std::ldexp(unreduced(degree), -106)};
    return {(transforms.overall + additions) * unit, (transforms.lowest + additions) * unit};
  }

private:
  double sum = 0, accumulated = 0;
};

/// A rotation's accumulator is a sum of products reduced modulo 1, so it has no bits below their
/// last place. Digits down there are mostly zero, and add no noise.
Product rotationProduct(const SecretParameters &secret, const RotationParameters &rotation) {
  auto withLastPlace = [&](double lastPlace) {
    Product product;
    for (int part = 0; part <= secret.rank; ++part) {
      Gadget gadget = part < secret.rank ? rotation.mask : rotation.body;
      for (int level = 0; level < gadget.levels; ++level) {
        double nonzero = std::min(1.0, std::ldexp(1.0, -level * gadget.baseLog) / lastPlace);
        product.addRows(1, nonzero * digitEnergy(gadget));
      }
    }
    return product;
  };
  // A product that happens to be small keeps more bits, hence a little more than a double's 53.
  double typicalProduct = std::sqrt(withLastPlace(0x1p-64).unreduced(secret.degree));
  return withLastPlace(std::exp2(-53.5) * typicalProduct);
}

/// The digits of every entry meet the key's noise, but only a box's own entry is rounded into it.
Variance baseAwareNoise(const SecretParameters &secret, Gadget gadget, int boxes) {
  KeySwitchNoise ofEntry = keySwitchNoise(secret, secret, gadget);
  return boxes * ofEntry.key + ofEntry.rounding;
}

} // namespace

KeySwitchNoise keySwitchNoise(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget) {
  double dimension = from.dimension();
  // Centring leaves each rounding error multiplied by s - 1/2, whose square is 1/4.
  return {.key = dimension * gadget.levels * digitEnergy(gadget) * freshNoise(to),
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
  // A mask's error is multiplied by the secret, which is 1/2 plus or minus 1/2.
  double quarter = to.dimension() / 4.0;
  Product product = rotationProduct(to, rotation);
  Product::Error fft = product.error(rotation.backend, to.degree);
  // A step's rounding error survives only where the key bit is 1.
  Variance meanRounding = steps / 2 * quarter * roundingTo(rotation.mask);
  Variance meanFft = steps * quarter * fft.lowest;
  return {.key = steps * to.degree * product.energy() * freshNoise(to),
          .rounding = 2 * meanRounding + steps / 2 * roundingTo(rotation.body),
          .fft = meanFft + steps * (quarter + 1) * fft.overall,
          .correlated = meanRounding + meanFft};
}

Variance packingNoise(const SecretParameters &secret, const PackingParameters &packing, int boxes) {
  if (packing.kind == PackingKind::BaseAware)
    return baseAwareNoise(secret, packing.gadget, boxes);
  double quarter = secret.dimension() / 4.0;
  Product product;
  for (int part = 0; part < secret.rank; ++part) {
    // The ciphertext has just been halved, so its top digits are half the size.
    product.addRows(1, digitEnergy({packing.gadget.baseLog - 1, 1}));
    product.addRows(packing.gadget.levels - 1, digitEnergy(packing.gadget));
  }
  Product::Error fft = product.error(packing.backend, secret.degree);
  // One automorphism's error, split by whether it was multiplied by the mean of the secret.
  Variance meanRounding = quarter * roundingTo(packing.gadget);
  Variance meanFft = quarter * fft.lowest;
  Variance independent = secret.degree * product.energy() * freshNoise(secret) + meanRounding +
                         (quarter + 1) * fft.overall;

  Variance total = log2Of(boxes) * (independent + meanRounding + meanFft);
  // Each later step leaves `count` errors in a box, and spreading adds them up. The automorphism
  // alternates the signs of the rounding errors, so their correlated part all but cancels.
  for (int step = 1; boxes << step <= secret.degree; ++step) {
    double count = 1 << step;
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
