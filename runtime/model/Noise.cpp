// docs/noise.md derives these formulas and compares them with measurements.
#include "runtime/model/Noise.h"

#include "runtime/model/Diagram.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Primes.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numbers>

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

/// The error of rounding to a multiple of 1/Q, which only `ntt16` does.
Variance gridRounding(RingBackend backend, const SecretParameters &secret) {
  if (backend != RingBackend::Ntt16)
    return {};
  int primes = std::min(nttPrimesFor(secret.log2Sigma), int(nttPrimes.size()));
  return {std::exp2(-2 * log2NttModulus(primes)) / 12};
}

/// Noise is a Gaussian rounded to a whole number of units.
Variance freshNoise(const SecretParameters &secret) {
  return secret.variance() + roundingTo(secret.log2Modulus);
}

Variance keyNoise(const SecretParameters &secret, RingBackend backend) {
  return freshNoise(secret) + gridRounding(backend, secret);
}

double normFactor(const SecretParameters &secret) { return secret.normBound.value_or(1); }

/// The most that a secret's squared norm has about its coefficients' mean, and in that mean.
struct SecretEnergy {
  explicit SecretEnergy(const SecretParameters &secret) {
    double typical = secret.dimension() * meanSquare(secret.distribution);
    // A binary coefficient is always 1/2 from 1/2, so more ones raise only the mean.
    bool isBinary = secret.distribution == Distribution::Binary;
    spread = isBinary ? typical / 2 : typical * normFactor(secret);
    mean = isBinary ? spread * normFactor(secret) * normFactor(secret) : 0;
  }

  double total() const { return mean + spread; }

  double mean, spread;
};

/// The share of a correlated error that lies in each of the two dimensions of the lowest frequency.
constexpr double lowestShare = 4 / (std::numbers::pi * std::numbers::pi);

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

  /// What an exact product with rows that are not on its grid has in place of floating-point error.
  Error offGrid(RingBackend backend, const SecretParameters &secret) const {
    Variance each = secret.degree * sum * gridRounding(backend, secret);
    return {each, each};
  }

  /// The floating-point error in each coefficient of the product with a key. Of a split key, only
  /// the last limb has one.
  Error error(RingBackend backend, const SecretParameters &secret, Limbs limbs = {}) const {
    if (backend == RingBackend::Ntt16)
      return Grid(backend, secret).isCoarse() ? Error() : offGrid(backend, secret);
    int degree = secret.degree;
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
        std::ldexp(2.0, 2 * limbs.upperBits) * error(RingBackend::Fft, secret).overall;
    double roundings = products * (limbs.count - 1) * (secret.dimension() + secret.degree);
    return std::min(0.0, log2Failure(0.5, variance) + std::log2(roundings));
  }

private:
  double sum = 0, accumulated = 0;
};

/// A rotation's accumulator is a sum of products reduced modulo 1, so it has no bits below their
/// last place. Digits down there are mostly zero, and add no noise.
Product rotationProduct(const SecretParameters &secret, const RotationParameters &rotation,
                        bool hasBody = true) {
  auto withLastPlace = [&](double lastPlace) {
    Product product;
    for (int part = 0; part < secret.rank + hasBody; ++part) {
      Gadget gadget = part < secret.rank ? rotation.mask : rotation.body;
      for (int level = 0; level < gadget.levels; ++level) {
        double nonzero = std::min(1.0, twoTo(-level * gadget.baseLog) / lastPlace);
        product.addRows(1, nonzero * digitEnergy(gadget));
      }
    }
    return product;
  };
  if (rotation.backend == RingBackend::Ntt16)
    return withLastPlace(0x1p-64);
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

/// Rounding a result that is finer than a double to words, and halving words, each move them by
/// part of a unit. `ntt16` also rounds the words that it loads.
Variance wordRounding(RingBackend backend, const SecretParameters &secret, Limbs limbs) {
  return 2 * (limbs.isSplit() || backend == RingBackend::Ntt16) * roundingTo(64) +
         gridRounding(backend, secret);
}

AutomorphismNoise automorphismNoise(const SecretParameters &secret, Gadget gadget,
                                    RingBackend backend, Limbs limbs) {
  SecretEnergy energy(secret);
  Product product = automorphismProduct(secret, gadget);
  Product::Error fft = product.error(backend, secret, limbs);
  Variance words = wordRounding(backend, secret, limbs);
  fft = {fft.overall + words, fft.lowest + words};
  return {secret.degree * product.energy() * keyNoise(secret, backend) +
              energy.spread * roundingTo(gadget) + (energy.spread + 1) * fft.overall,
          energy.mean * roundingTo(gadget), energy.mean * fft.lowest};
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
  double norm = normFactor(secret);
  Variance mask = norm * degree * degree * (independent + 0.5 * (meanRounding + meanFft)) +
                  norm * norm * std::pow(degree, 3) / 9 * meanFft;
  return body + secret.rank * mask;
}

/// The sum of the squared coefficients of the product of two polynomials of the secret.
double squaredSecret(const SecretParameters &secret) {
  double ones = normFactor(secret) * secret.degree / 2;
  return std::pow(ones, 4) / (3 * secret.degree) + 1.5 * ones * ones;
}

/// In each coefficient of one result.
Variance schemeSwitchNoise(const SecretParameters &secret, const GgswParameters &key) {
  Product product;
  product.addRows(secret.rank * key.schemeSwitch.levels, digitEnergy(key.schemeSwitch));
  Product::Error fft = product.error(key.backend, secret);
  return secret.degree * product.energy() * keyNoise(secret, key.backend) +
         secret.rank * squaredSecret(secret) *
             (roundingTo(key.schemeSwitch) + gridRounding(key.backend, secret)) +
         SecretEnergy(secret).total() / 2 * (fft.overall + fft.lowest) + fft.overall;
}

GgswNoise traceGgswNoise(const SecretParameters &secret, const GgswParameters &key) {
  Variance rows = traceEnergy(secret, key) + secret.dimension() * schemeSwitchNoise(secret, key);
  // At worst all of it lies in the two dimensions of the lowest frequency.
  return {.rows = rows, .rowsTail = 0.5 * rows};
}

GgswNoise plainGgswNoise(const SecretParameters &secret, const GgswParameters &key) {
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

/// What some products add to an accumulator. Each has the noise of `terms` keys, and a share of
/// them leave their rounding errors.
struct Steps {
  double count, terms = 1, rounded = 1;
  bool hasBody = true;
  /// Each has this many times the floating-point error of a product with one matrix.
  double spectra = 1;
};

void addSteps(RotationNoise &noise, const SecretParameters &ring,
              const RotationParameters &rotation, Steps steps) {
  // A mask's error is multiplied by the secret.
  SecretEnergy secret(ring);
  Product product = rotationProduct(ring, rotation, steps.hasBody);
  Product::Error fft = product.error(rotation.backend, ring, rotation.limbs);
  Variance maskRounding = steps.count * steps.rounded * roundingTo(rotation.mask);
  Variance meanFft = steps.count * steps.spectra * secret.mean * fft.lowest;
  noise.key +=
      steps.count * steps.terms * ring.degree * product.energy() * keyNoise(ring, rotation.backend);
  noise.rounding += secret.total() * maskRounding +
                    steps.hasBody * steps.count * steps.rounded * roundingTo(rotation.body);
  noise.fft += meanFft + steps.count * steps.spectra * (secret.spread + 1) * fft.overall;
  // Automorphisms move each step's low frequencies to others, evenly.
  if (!rotation.usesAutomorphisms())
    noise.correlated += secret.mean * maskRounding + meanFft;
}

/// One external product with a GGSW ciphertext whose rows each have the noise `row`.
RotationNoise throughMonomial(const RotationNoise &row, const SecretParameters &ring,
                              const RotationParameters &rotation) {
  RotationParameters last{
      .backend = rotation.backend, .mask = rotation.monomial, .body = rotation.monomial};
  RotationNoise noise;
  addSteps(noise, ring, last, {.count = 1, .terms = 0});
  double digit = digitEnergy(rotation.monomial), gain = last.rows(ring.rank) * ring.degree * digit;
  return {noise.key + gain * row.key, noise.rounding + gain * row.rounding,
          noise.fft + gain * row.fft, noise.correlated + gain * row.correlated,
          digit * (row.total() + lowestShare * ring.degree * row.correlated)};
}

} // namespace

KeySwitchNoise keySwitchNoise(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget, KeySwitchKind kind) {
  // A lookup adds one row for each digit that is not 0.
  double perDigit =
      kind == KeySwitchKind::Lookup ? 1 - twoTo(-gadget.baseLog) : digitEnergy(gadget);
  Variance salt{twoTo(-2 * (gadget.baseLog * gadget.levels + keySwitchSaltLog))};
  // Centring leaves each rounding error multiplied by s - 1/2.
  return {.key = double(from.dimension()) * gadget.levels * perDigit * freshNoise(to),
          .rounding = SecretEnergy(from).spread * roundingTo(gadget) +
                      (SecretEnergy(from).total() + 1) * salt + roundingTo(to.log2Modulus)};
}

Variance modulusSwitchNoise(const SecretParameters &secret, int degree) {
  int bits = log2Of(degree) + 1;
  if (bits >= secret.log2Modulus)
    return {};
  // Words of a narrow modulus are on a coarse grid, where ties are common.
  Variance perWord = roundingTo(bits) + 2 * roundingTo(secret.log2Modulus);
  // A binary secret's mean is centred away.
  return SecretEnergy(secret).spread * perWord;
}

AutomorphismCount automorphismCount(int dimension, int degree, const RotationParameters &rotation) {
  if (!rotation.usesAutomorphisms())
    return {};
  // It stops at each exponent that the mask has, and crosses each gap a window at a time.
  double places = 2.0 * degree / rotation.maskStep(), window = rotation.window;
  double flips = rotation.kind == RotationKind::Automorphism ? 2 : 0;
  double empty = std::exp(-dimension / places);
  return {flips + places * (1 - empty) / (1 - std::pow(empty, window)),
          flips + std::min(places, (places + (dimension + 2) * (window - 1)) / window)};
}

RotationNoise rotationNoise(const SecretParameters &from, const SecretParameters &to,
                            const RotationParameters &rotation) {
  SecretParameters ring = rotation.encryptedUnder(to);
  Steps products{double(rotation.products(from.dimension()))};
  // A CMUX's rounding error survives only where its key bit is 1.
  if (rotation.isGinx())
    products.rounded = normFactor(from) / (rotation.kind == RotationKind::Ginx ? 2 : 3);
  if (rotation.isUnfolded())
    products.terms = twoTo(rotation.window);
  // A sum of spectra is not reduced modulo 1, and its monomials have errors of their own.
  if (rotation.sumsSpectra())
    products.spectra = 1.1 * products.terms;
  SecretEnergy secret(ring);
  RotationNoise noise{.rounding = (secret.total() + 1) *
                                  wordRounding(rotation.backend, ring, rotation.limbs)};
  addSteps(noise, ring, rotation, products);
  if (rotation.usesAutomorphisms())
    addSteps(noise, ring, rotation,
             {.count = automorphismCount(from.dimension(), ring.degree, rotation).most,
              .hasBody = false});
  return rotation.monomial.levels > 0 ? throughMonomial(noise, ring, rotation) : noise;
}

double log2LimbFailure(const SecretParameters &from, const SecretParameters &to,
                       const RotationParameters &rotation) {
  return rotationProduct(to, rotation)
      .log2LimbFailure(to, rotation.limbs, rotation.products(from.dimension()));
}

double log2LimbFailure(const SecretParameters &secret, Gadget gadget, Limbs limbs,
                       double automorphisms) {
  return automorphismProduct(secret, gadget).log2LimbFailure(secret, limbs, automorphisms);
}

Limbs limbsInPlaceOf(RingBackend backend, const SecretParameters &secret, Gadget mask,
                     Gadget body) {
  Product product;
  product.addRows(secret.rank * mask.levels, digitEnergy(mask));
  product.addRows(body.levels, digitEnergy(body));
  Variance error = product.error(RingBackend::Fft, secret).overall;
  double allowed = 0x1p-20 * secret.degree * product.energy() * secret.variance().value /
                   (SecretEnergy(secret).total() + 1);
  // A tensor product is allowed only what rounding to the grid would add.
  if (backend == RingBackend::Ntt16)
    allowed = std::min(allowed, product.offGrid(backend, secret).overall.value);
  auto exactBits = int(std::ceil(std::log2(error.value / allowed) / 2));
  if (exactBits <= 0)
    return {};
  // Half a unit is then 64 standard deviations of a limb's error.
  int widest = std::min(int(-error.log2() / 2) - 7, maxLimbBits);
  int upper = (exactBits + widest - 1) / widest;
  return {upper + 1, (exactBits + upper - 1) / upper};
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

Variance wordRoundingNoise(const SecretParameters &secret, int bits) {
  SecretEnergy energy(secret);
  return (energy.total() + 1) * (roundingTo(bits) + 2 * roundingTo(64));
}

Variance ringSwitchNoise(const SecretParameters &to, int coefficients, Gadget gadget) {
  return double(coefficients) * gadget.levels * digitEnergy(gadget) * freshNoise(to);
}

Variance publicEncryptionNoise(const SecretParameters &secret, const SecretParameters &ephemeral) {
  // The key's errors meet the ephemeral secret, and the masks' errors meet the lasting one.
  SecretEnergy lasting(secret), passing(ephemeral);
  return passing.total() * freshNoise(secret) + (lasting.total() + 1) * freshNoise(ephemeral);
}

GgswNoise ggswNoise(const SecretParameters &secret, const GgswParameters &key) {
  GgswNoise noise =
      key.kind == GgswKind::Trace ? traceGgswNoise(secret, key) : plainGgswNoise(secret, key);
  Variance grid = gridRounding(key.backend, secret);
  double quarter = SecretEnergy(secret).total() / 2;
  noise.rows += (secret.dimension() + secret.degree) * (2 * quarter + 1) * grid;
  noise.rowsTail += (1 + lowestShare * secret.degree) * quarter * grid;
  return noise;
}

double levelGain(const SecretParameters &secret, Gadget gadget) {
  return digitEnergy(gadget) * (1 + SecretEnergy(secret).total());
}

CmuxNoise cmuxNoise(const SecretParameters &secret, const GgswParameters &key,
                    const GgswNoise &ggsw, ProductNoise levels) {
  Gadget gadget = key.gadget;
  double gain = levelGain(secret, gadget), half = SecretEnergy(secret).total();
  Product product;
  product.addRows((secret.rank + 1) * gadget.levels, digitEnergy(gadget));
  // What `ntt16` rounds when it prepares the bit is part of the bit's rows.
  bool isExact = key.backend == RingBackend::Ntt16;
  Product::Error fft = isExact ? Product::Error() : product.error(key.backend, secret);
  // The largest factor magnifies the zero's noise, and the rounding of its words.
  Variance salt = twoTo(2 * saltBits + 2) *
                  (keyNoise(secret, key.backend) + (half + 1) * roundingTo(isExact ? 62 : 53));
  return {.levels = gain * (levels.variance + gadget.levels * ggsw.level),
          .rows = gadget.levels * digitEnergy(gadget) * ggsw.rows,
          .fft = half / 2 * (fft.overall + fft.lowest) + fft.overall,
          .rounding = (half + 1) * (roundingTo(gadget) + gridRounding(key.backend, secret)),
          .salt = salt,
          .tail = gain * (levels.tail + ggsw.level) + digitEnergy(gadget) * ggsw.rowsTail};
}

TensorNoise tensorNoise(const SecretParameters &secret, const GgswParameters &key, int pairs,
                        int bits) {
  double scale = twoTo(2 * bits), rank = secret.rank;
  double secrets = rank * rank * squaredSecret(secret);
  // Each step that merges entries leaves one more error at every entry.
  int entries = int(std::bit_ceil(unsigned(pairs)));
  double merged = 1 + entries * log2Of(entries) / (2.0 * secret.degree);
  // Only one side is cut into digits, so each is charged half of that rounding.
  Variance packing =
      merged * traceEnergy(secret, key) +
      secret.degree / 2.0 * secrets * (roundingTo(key.gadget) + gridRounding(key.backend, secret));

  // The rows are the other operand, shifted, so those of the lower levels are small. That does not
  // help an exact back end, which rounds them all alike.
  bool isExact = key.backend == RingBackend::Ntt16;
  Product product;
  for (int level = 1; level <= key.gadget.levels; ++level)
    product.addRows(
        1, digitEnergy(key.gadget) *
               (isExact ? 1 : std::min(1.0, std::ldexp(scale, -2 * level * key.gadget.baseLog))));
  // The secret's square picks out the few lowest frequencies, whose error is measured to be larger.
  Variance fft = 1.5 * (isExact ? product.offGrid(key.backend, secret)
                                : product.error(key.backend, secret, key.limbs))
                           .overall;
  return {.gain = scale * (SecretEnergy(secret).total() + 1) / 12,
          .packing = scale / 12 * packing,
          .relinearisation = rank * schemeSwitchNoise(secret, key) +
                             secrets * (fft + wordRounding(key.backend, secret, key.limbs))};
}

} // namespace lutc
