#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace lutc {

/// A point on the torus, in units of 2^-64.
using Torus = uint64_t;

/// The variance of an error on the torus, where one turn is 1.
struct Variance {
  double value = 0;

  static Variance fromLog2Sigma(double log2Sigma) { return {std::exp2(2 * log2Sigma)}; }
  double log2() const { return std::log2(value); }
  Variance &operator+=(Variance other) {
    value += other.value;
    return *this;
  }
  friend Variance operator+(Variance a, Variance b) { return {a.value + b.value}; }
  friend Variance operator*(double factor, Variance v) { return {factor * v.value}; }
  auto operator<=>(const Variance &) const = default;
};

/// Signed digits in base B = 2^baseLog, of which the top `levels` are kept.
struct Gadget {
  int baseLog = 0;
  int levels = 0;

  /// The weight of a level, counted from 0: 1/B^(level + 1).
  Torus weight(int level) const { return Torus(1) << (64 - (level + 1) * baseLog); }
  bool operator==(const Gadget &) const = default;
};

/// How `split-fft` cuts each coefficient of a key: signed limbs of `upperBits` from the top down,
/// whose products are exact, and a last limb with all the bits that are left.
struct Limbs {
  int count = 1;
  int upperBits = 0;

  bool isSplit() const { return count > 1; }
  /// The bits above the last limb. Its base is B̄ = Q / 2^exactBits.
  int exactBits() const { return (count - 1) * upperBits; }
  bool operator==(const Limbs &) const = default;
};

/// `Uniform5` is from -2 to 2, and `Gaussian` is rounded. Only a binary ring secret can pack tables
/// or make GGSW bits, though any can pack results.
enum class Distribution { Binary, Ternary, Uniform5, Gaussian };
/// `UnfoldedSpectra` has the key of `Unfolded` by two bits, but adds up its matrices as spectra.
enum class RotationKind {
  Ginx,
  GinxTernary,
  Unfolded,
  Automorphism,
  AutomorphismSparse,
  UnfoldedSpectra
};

/// The salt of a key switch lies so many bits below the last that its gadget keeps.
inline constexpr int keySwitchSaltLog = 7;
/// `Product` multiplies each row by a digit, and `Seeded` does so without keeping the rows' masks.
/// `Lookup` has a row for each size of digit.
enum class KeySwitchKind { Product, Lookup, Seeded };
enum class PackingKind { Trace, BaseAware };
/// `Given` stands for a plan whose only GGSW ciphertexts are the client's, so its key is empty.
/// `Product` has the parts of `Trace`, and uses them for tensor products.
enum class GgswKind { Trace, KeySwitch, Given, Product };
enum class RingBackend { Fft, Fftw, Ntt16 };

inline constexpr double gaussianSecretSigma = 3.19;

/// The largest size that a coefficient of a secret can have.
constexpr int largestCoefficient(Distribution distribution) {
  return distribution == Distribution::Gaussian ? 31 : 1 + (distribution == Distribution::Uniform5);
}

/// The mean of a coefficient's square.
constexpr double meanSquare(Distribution distribution) {
  constexpr double means[] = {0.5, 2.0 / 3, 2,
                              gaussianSecretSigma * gaussianSecretSigma + 1.0 / 12};
  return means[size_t(distribution)];
}

/// A secret of `rank` (k) polynomials of `degree` (N) coefficients, and the noise of everything
/// encrypted under it. A plain LWE secret has degree 1; any secret is also an LWE key of dimension
/// kN.
struct SecretParameters {
  int rank = 0;
  int degree = 1;
  Distribution distribution = Distribution::Binary;
  /// Also the word size: 16 or 32 for the target of a key switch, 64 for a ring secret.
  int log2Modulus = 64;
  /// The standard deviation, as a share of the modulus.
  double log2Sigma = 0;
  /// The squared norm is at most so many times its mean: key generation draws again until it is.
  /// With none, any draw is kept, and the noise model describes a typical one.
  std::optional<double> normBound;

  int dimension() const { return rank * degree; }
  Variance variance() const { return Variance::fromLog2Sigma(log2Sigma); }
  bool operator==(const SecretParameters &) const = default;
};

/// Here and below, `from`, `to` and `secret` are positions in `KeyParameters::secrets`.
struct KeySwitchParameters {
  int from = 0;
  int to = 0;
  Gadget gadget;
  KeySwitchKind kind = KeySwitchKind::Product;

  bool operator==(const KeySwitchParameters &) const = default;
};

/// Rotates a polynomial under the ring secret `to` by the phase of a ciphertext under `from`.
struct RotationParameters {
  int from = 0;
  int to = 0;
  RotationKind kind = RotationKind::Ginx;
  RingBackend backend = RingBackend::Fft;
  Gadget mask;
  Gadget body;
  Limbs limbs;
  /// A key that is split or for `ntt16` may have a larger modulus than its secret's, and then has
  /// its own noise. The rotation's result is rounded to 64 bits again.
  int log2Modulus = 64;
  double log2Sigma = 0;
  /// How far one step can go: the key bits of an unfolded one, or the powers of the generator that
  /// have an automorphism key. 0 for the other kinds.
  int window = 0;
  /// If this has levels, a selector first becomes a GGSW ciphertext of its monomial, and each table
  /// then takes one external product.
  Gadget monomial;

  bool hasLargeModulus() const { return log2Modulus > 64; }
  /// The ring secret, with the modulus and the noise that this key is encrypted under.
  SecretParameters encryptedUnder(SecretParameters ring) const {
    if (hasLargeModulus()) {
      ring.log2Modulus = log2Modulus;
      ring.log2Sigma = log2Sigma;
    }
    return ring;
  }
  bool isGinx() const { return kind == RotationKind::Ginx || kind == RotationKind::GinxTernary; }
  bool sumsSpectra() const { return kind == RotationKind::UnfoldedSpectra; }
  bool isUnfolded() const { return kind == RotationKind::Unfolded || sumsSpectra(); }
  bool usesAutomorphisms() const {
    switch (kind) {
    case RotationKind::Ginx:
    case RotationKind::GinxTernary:
    case RotationKind::Unfolded:
    case RotationKind::UnfoldedSpectra:
      return false;
    case RotationKind::Automorphism:
    case RotationKind::AutomorphismSparse:
      return true;
    }
    __builtin_unreachable();
  }
  bool suits(Distribution small) const {
    return usesAutomorphisms() ||
           small ==
               (kind == RotationKind::GinxTernary ? Distribution::Ternary : Distribution::Binary);
  }
  /// What the exponents of a selector's mask are multiples of, at least.
  int maskStep() const {
    return kind == RotationKind::AutomorphismSparse ? 4 : 1 + usesAutomorphisms();
  }
  /// The external products of one rotation.
  int products(int dimension) const {
    if (isUnfolded())
      return (dimension + window - 1) / window;
    return kind == RotationKind::GinxTernary ? 2 * dimension : dimension + usesAutomorphisms();
  }
  /// The key's GGSW ciphertexts, which its automorphism keys follow.
  int matrices(int dimension) const { return products(dimension) << (isUnfolded() ? window : 0); }
  int automorphismKeys() const {
    return usesAutomorphisms() ? window + (kind == RotationKind::Automorphism) : 0;
  }
  int rows(int rank) const { return rank * mask.levels + body.levels; }
  bool operator==(const RotationParameters &) const = default;
};

/// Packs LWE ciphertexts into a polynomial under the same secret.
struct PackingParameters {
  int secret = 0;
  /// A base-aware packing is exact integer arithmetic, and does not use it.
  RingBackend backend = RingBackend::Fft;
  Gadget gadget;
  PackingKind kind = PackingKind::Trace;
  /// The number of boxes that a base-aware key is made for. A trace key fits any, and has 0 here.
  int boxes = 0;
  Limbs limbs;

  bool operator==(const PackingParameters &) const = default;
};

/// Makes the GGSW ciphertext of a bit from an LWE ciphertext for each level of `gadget`.
struct GgswParameters {
  int secret = 0;
  GgswKind kind = GgswKind::Trace;
  RingBackend backend = RingBackend::Fft;
  /// Of the GGSW ciphertexts, for masks and body alike.
  Gadget gadget;
  /// Of the trace, or of the private key switch. A gadget that the kind does not use has no levels.
  Gadget conversion;
  Gadget schemeSwitch;
  /// Of the trace, and of a tensor product.
  Limbs limbs;

  bool hasTrace() const { return kind == GgswKind::Trace || kind == GgswKind::Product; }
  bool operator==(const GgswParameters &) const = default;
};

/// The lengths of the lists of `KeyParameters`.
struct KeyCounts {
  int secrets = 0, keySwitches = 0, rotations = 0, packings = 0, ggsws = 0;

  bool operator==(const KeyCounts &) const = default;
};

/// Every secret and evaluation key of a plan.
struct KeyParameters {
  std::vector<SecretParameters> secrets;
  std::vector<KeySwitchParameters> keySwitches;
  std::vector<RotationParameters> rotations;
  std::vector<PackingParameters> packings;
  std::vector<GgswParameters> ggsws;
  /// Whether anyone may encrypt inputs under secret 0.
  bool hasPublicKey = false;
  /// The secret of final results, if holders share that one and no one keeps the others.
  std::optional<int> sharedSecret;
  /// The secret of results that go on to CKKS.
  std::optional<int> exportSecret;
  /// What there was before each time that keys were added; see runtime/model/Generations.h.
  std::vector<KeyCounts> extensions;

  bool operator==(const KeyParameters &) const = default;

  /// Whichever of those two there is. Only results are under it, after one last lookup.
  std::optional<int> handoverSecret() const { return sharedSecret ? sharedSecret : exportSecret; }
  bool uses(RingBackend backend) const {
    auto isOn = [&](const auto &key) { return key.backend == backend; };
    return std::ranges::any_of(rotations, isOn) || std::ranges::any_of(packings, isOn) ||
           std::ranges::any_of(ggsws, isOn);
  }
};

} // namespace lutc
