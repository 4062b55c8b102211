// docs/noise.md derives these formulas and compares them with measurements.
#include "runtime/model/Noise.h"

#include "runtime/model/Diagram.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace lutc {
namespace {

int log2Of(int powerOfTwo) { return std::countr_zero(unsigned(powerOfTwo)); }

/// The planner spends much of its time here, and std::ldexp is a library call.
double twoTo(int exponent) {
  return std::bit_cast<double>(uint64_t(1023 + std::clamp(exponent, -1022, 1023)) << 52);
}

/// A digit's mean square. Digits run from -B/2 to B/2, and the two ends are half as likely as the
/// rest.
double digitEnergy(Gadget gadget) { return (twoTo(2 * gadget.baseLog) + 2) / 12; }

/// The error of rounding a uniform point of the torus to `bits` bits.
Variance roundingTo(int bits) { return {twoTo(-2 * bits) / 12}; }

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

  /// The floating-point error in each coefficient of the result. Of a split key, only the last limb
  /// has one.
  Error error(RingBackend backend, int degree, Limbs limbs = {}) const {
    bool fftw = backend == RingBackend::Fftw;
    int index = std::clamp(log2Of(degree), 8, 15) - 8;
    RelativeError transforms = (fftw ? fftwErrors : fftErrors)[index];
    // Each row rounds the running sum again: twice in our kernel, once over FFTW.
    double additions = (fftw ? 0.18 : 0.36) * accumulated / sum;
    Variance unit{unreduced(degree) * twoTo(-106 - 2 * limbs.exactBits())};
    return {(transforms.overall + additions) * unit, (transforms.lowest + additions) * unit};
  }

  /// The chance that any of so many products has an upper limb that rounds to the wrong integer.
  double log2LimbFailure(const SecretParameters &secret, Limbs limbs, double products) const {
    if (!limbs.isSplit())
      return -std::numeric_limits<double>::infinity();
    // The error is not the same in every coefficient, so this allows for twice its mean.
    Variance variance =
        std::ldexp(2.0, 2 * limbs.upperBits) * error(RingBackend::Fft, secret.degree).overall;
    double roundings = products * (limbs.count - 1) * (secret.dimension() + secret.degree);
    return std::min(0.0, log2Failure(0.5, variance) + std::log2(roundings));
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
        double nonzero = std::min(1.0, twoTo(-level * gadget.baseLog) / lastPlace);
        product.addRows(1, nonzero * digitEnergy(gadget));
      }
    }
    return product;
  };
  // A product that happens to be small keeps more bits, hence a little more than a double's 53.
  double typicalProduct = std::sqrt(withLastPlace(0x1p-64).unreduced(secret.degree));
  return withLastPlace(std::exp2(-53.5 - rotation.limbs.exactBits()) * typicalProduct);
}

/// The digits of every entry meet the key's noise, but only a box's own entry is rounded into it.
Variance baseAwareNoise(const SecretParameters &secret, Gadget gadget, int boxes) {
  KeySwitchNoise ofEntry = keySwitchNoise(secret, secret, gadget);
  return boxes * ofEntry.key + ofEntry.rounding;
}

/// One step of a trace, split by whether the error was multiplied by the mean of the secret.
struct AutomorphismNoise {
  Variance independent, meanRounding, meanFft;
};

Product automorphismProduct(const SecretParameters &secret, Gadget gadget) {
  Product product;
  for (int part = 0; part < secret.rank; ++part) {
    // The ciphertext has just been halved, so its top digits are half the size.
    product.addRows(1, digitEnergy({gadget.baseLog - 1, 1}));
    product.addRows(gadget.levels - 1, digitEnergy(gadget));
  }
  return product;
}

/// Rounding a split key's result to words, and halving words, each move them by part of a unit.
Variance wordRounding(Limbs limbs) { return 2 * limbs.isSplit() * roundingTo(64); }

AutomorphismNoise automorphismNoise(const SecretParameters &secret, Gadget gadget,
                                    RingBackend backend, Limbs limbs) {
  double quarter = secret.dimension() / 4.0;
  Product product = automorphismProduct(secret, gadget);
  Product::Error fft = product.error(backend, secret.degree, limbs);
  fft = {fft.overall + wordRounding(limbs), fft.lowest + wordRounding(limbs)};
  Variance meanRounding = quarter * roundingTo(gadget);
  return {secret.degree * product.energy() * freshNoise(secret) + meanRounding +
              (quarter + 1) * fft.overall,
          meanRounding, quarter * fft.lowest};
}

/// The variances of a trace's errors, summed over the coefficients: as they are, and times each
/// polynomial of the secret. Step s leaves an error in 2^s coefficients, so 2N are left in all.
Variance traceEnergy(const SecretParameters &secret, const GgswParameters &key) {
  double degree = secret.degree;
  auto [independent, meanRounding, meanFft] =
      automorphismNoise(secret, key.conversion, key.backend, key.limbs);
  Variance body = 2 * degree * (independent + meanRounding + meanFft);
  // The secret's mean meets itself in the floating-point error. The rounding error escapes that,
  // since the automorphism has moved it to another frequency.
  Variance mask = degree * degree * (independent + 0.5 * (meanRounding + meanFft)) +
                  std::pow(degree, 3) / 9 * meanFft;
  return body + secret.rank * mask;
}

/// The sum of the squared coefficients of the product of two polynomials of the secret.
double squaredSecret(double degree) { return std::pow(degree, 3) / 48 + 3 * degree * degree / 8; }

/// In each coefficient of one result.
Variance schemeSwitchNoise(const SecretParameters &secret, const GgswParameters &key) {
  Product product;
  product.addRows(secret.rank * key.schemeSwitch.levels, digitEnergy(key.schemeSwitch));
  Product::Error fft = product.error(key.backend, secret.degree);
  return secret.degree * product.energy() * freshNoise(secret) +
         secret.rank * squaredSecret(secret.degree) * roundingTo(key.schemeSwitch) +
         secret.dimension() / 4.0 * (fft.overall + fft.lowest) + fft.overall;
}

GgswNoise traceGgswNoise(const SecretParameters &secret, const GgswParameters &key) {
  Variance rows = traceEnergy(secret, key) + secret.dimension() * schemeSwitchNoise(secret, key);
  // At worst all of it lies in the two dimensions of the lowest frequency.
  return {.rows = rows, .rowsTail = 0.5 * rows};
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
  // The variance of a coefficient, since a binary secret's mean is centred away.
  return secret.dimension() * (secret.distribution == Distribution::Binary ? 0.25 : 2.0 / 3) *
         perWord;
}

RotationNoise rotationNoise(const SecretParameters &from, const SecretParameters &to,
                            const RotationParameters &rotation) {
  double steps = rotation.cmuxes(from.dimension());
  // A step's rounding error survives only where its key bit is 1.
  double setSteps = steps / (rotation.kind == RotationKind::Ginx ? 2 : 3);
  // A mask's error is multiplied by the secret, which is 1/2 plus or minus 1/2.
  double quarter = to.dimension() / 4.0;
  Product product = rotationProduct(to, rotation);
  Product::Error fft = product.error(rotation.backend, to.degree, rotation.limbs);
  Variance meanRounding = setSteps * quarter * roundingTo(rotation.mask);
  Variance meanFft = steps * quarter * fft.lowest;
  return {.key = steps * to.degree * product.energy() * freshNoise(rotation.encryptedUnder(to)),
          .rounding = 2 * meanRounding + setSteps * roundingTo(rotation.body) +
                      (2 * quarter + 1) * wordRounding(rotation.limbs),
          .fft = meanFft + steps * (quarter + 1) * fft.overall,
          .correlated = meanRounding + meanFft};
}

double log2LimbFailure(const SecretParameters &from, const SecretParameters &to,
                       const RotationParameters &rotation) {
  return rotationProduct(to, rotation)
      .log2LimbFailure(to, rotation.limbs, rotation.cmuxes(from.dimension()));
}

double log2LimbFailure(const SecretParameters &secret, Gadget gadget, Limbs limbs,
                       double automorphisms) {
  return automorphismProduct(secret, gadget).log2LimbFailure(secret, limbs, automorphisms);
}

Variance packingNoise(const SecretParameters &secret, const PackingParameters &packing, int boxes) {
  if (packing.kind == PackingKind::BaseAware)
    return baseAwareNoise(secret, packing.gadget, boxes);
  auto [independent, meanRounding, meanFft] =
      automorphismNoise(secret, packing.gadget, packing.backend, packing.limbs);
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

GgswNoise ggswNoise(const SecretParameters &secret, const GgswParameters &key) {
  if (key.kind == GgswKind::Trace)
    return traceGgswNoise(secret, key);
  GgswNoise noise{.rowsTail = freshNoise(secret)};
  if (key.kind == GgswKind::KeySwitch) {
    // The body is cut into digits too, and its rounding is not centred.
    noise.level = (secret.dimension() / 4.0 + 1) * roundingTo(key.conversion);
    noise.rowsTail = (secret.dimension() + 1.0) * key.conversion.levels *
                     digitEnergy(key.conversion) * noise.rowsTail;
  }
  noise.rows = (secret.dimension() + secret.degree) * noise.rowsTail;
  return noise;
}

double levelGain(const SecretParameters &secret, Gadget gadget) {
  return digitEnergy(gadget) * (1 + secret.dimension() / 2.0);
}

CmuxNoise cmuxNoise(const SecretParameters &secret, const GgswParameters &key,
                    const GgswNoise &ggsw, ProductNoise levels) {
  Gadget gadget = key.gadget;
  double gain = levelGain(secret, gadget), half = secret.dimension() / 2.0;
  Product product;
  product.addRows((secret.rank + 1) * gadget.levels, digitEnergy(gadget));
  Product::Error fft = product.error(key.backend, secret.degree);
  // The largest factor magnifies the zero's noise, and the rounding of its doubles.
  Variance salt = twoTo(2 * saltBits + 2) * (freshNoise(secret) + (half + 1) * roundingTo(53));
  return {.levels = gain * (levels.variance + gadget.levels * ggsw.level),
          .rows = gadget.levels * digitEnergy(gadget) * ggsw.rows,
          .fft = half / 2 * (fft.overall + fft.lowest) + fft.overall,
          .rounding = (half + 1) * roundingTo(gadget),
          .salt = salt,
          .tail = gain * (levels.tail + ggsw.level) + digitEnergy(gadget) * ggsw.rowsTail};
}

TensorNoise tensorNoise(const SecretParameters &secret, const GgswParameters &key, int pairs,
                        int bits) {
  double scale = twoTo(2 * bits), rank = secret.rank;
  double secrets = rank * rank * squaredSecret(secret.degree);
  // Each step that merges entries leaves one more error at every entry.
  int entries = int(std::bit_ceil(unsigned(pairs)));
  double merged = 1 + entries * log2Of(entries) / (2.0 * secret.degree);
  // Only one side is cut into digits, so each is charged half of that rounding.
  Variance packing =
      merged * traceEnergy(secret, key) + secret.degree / 2.0 * secrets * roundingTo(key.gadget);

  // The rows are the other operand, shifted, so those of the lower levels are small.
  Product product;
  for (int level = 1; level <= key.gadget.levels; ++level)
    product.addRows(1, digitEnergy(key.gadget) *
                           std::min(1.0, std::ldexp(scale, -2 * level * key.gadget.baseLog)));
  // The secret's square picks out the few lowest frequencies, whose error is measured to be larger.
  Variance fft = 1.5 * product.error(key.backend, secret.degree, key.limbs).overall;
  return {.gain = scale * (secret.dimension() / 2.0 + 1) / 12,
          .packing = scale / 12 * packing,
          .relinearisation =
              rank * schemeSwitchNoise(secret, key) + secrets * (fft + wordRounding(key.limbs))};
}

} // namespace lutc
