// The one noise model, shared by the planner, the checking pass, the simulator and the tests.
#pragma once

#include "runtime/model/Parameters.h"

#include <algorithm>

namespace lutc {

struct KeySwitchNoise {
  Variance key, rounding;

  Variance total() const { return key + rounding; }
};

/// The error that a rotation leaves in each coefficient of the accumulator.
struct RotationNoise {
  Variance key, rounding, fft;
  /// The part of the total, at most half, that comes from multiplying by the mean of a binary
  /// secret. Between coefficients d apart it has correlation 1 - 2d/N; the rest is independent.
  Variance correlated;
  /// As in `ProductNoise`, for a rotation through a GGSW ciphertext of its monomial.
  Variance tail;

  Variance total() const { return key + rounding + fft; }
};

/// An error that is a sum of products of independent Gaussians, whose tails are far heavier than a
/// Gaussian's of the same variance.
struct ProductNoise {
  Variance variance;
  /// The variance of the largest product. At 0 the sum is Gaussian.
  Variance tail;

  /// The most that the fourth moment over the squared variance can be.
  double kurtosisBound() const { return 3 + 6 * std::min(tail.value / variance.value, 1.0); }
};

/// The errors in the rows of a GGSW ciphertext, for each level of its gadget.
struct GgswNoise {
  /// Added to the error of the level's LWE ciphertext, which every row has times its message.
  Variance level;
  /// All other errors: their variances summed over the coefficients of the level's k + 1 rows.
  Variance rows;
  /// The most of `rows` that lies in any one direction, as that of a low frequency.
  Variance rowsTail;
};

/// What one CMUX adds to each coefficient.
struct CmuxNoise {
  Variance levels, rows, fft;
  /// These two only where the bit is 1.
  Variance rounding, salt;
  Variance tail;

  Variance whereBitIs(bool isSet) const { return levels + rows + fft + isSet * (rounding + salt); }
  Variance total() const { return whereBitIs(true); }
};

/// The error of a tensor product. Each operand's error meets the other's phase before its reduction
/// modulo 1, which is a Gaussian of several turns.
struct TensorNoise {
  /// What the variance of each operand's error is multiplied by.
  double gain = 0;
  /// From packing one side's operands.
  Variance packing;
  Variance relinearisation;

  /// With noiseless operands that are not copies of each other.
  Variance added() const { return 2 * packing + relinearisation; }
};

/// What switching an LWE ciphertext from one secret to the other adds.
KeySwitchNoise keySwitchNoise(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget, KeySwitchKind kind = KeySwitchKind::Product);

/// What the centred switch to modulus 2N adds, for a ring of degree N.
Variance modulusSwitchNoise(const SecretParameters &secret, int degree);

/// The degree that a selector's mask is switched for, when so many tables are interleaved.
inline int switchedDegree(const RotationParameters &rotation, int degree, int stride = 1) {
  return degree / std::max(stride, rotation.maskStep());
}

/// How many automorphisms a rotation takes, which depends on its selector's mask.
struct AutomorphismCount {
  double mean = 0, most = 0;
};

AutomorphismCount automorphismCount(int dimension, int degree, const RotationParameters &rotation);

RotationNoise rotationNoise(const SecretParameters &from, const SecretParameters &to,
                            const RotationParameters &rotation);

/// log2 of the chance that an upper limb of a split key rounds wrongly: in one rotation, and in so
/// many steps of a trace. Minus infinity for a key in one limb.
double log2LimbFailure(const SecretParameters &from, const SecretParameters &to,
                       const RotationParameters &rotation);
double log2LimbFailure(const SecretParameters &secret, Gadget gadget, Limbs limbs,
                       double automorphisms);

/// For a device that has only `fft` and `split-fft`: limbs under which a key for another back end
/// is no noisier than the model says. The transform then adds under a millionth of the variance
/// that the key's own noise does, and an upper limb rounds wrongly with a chance below 2^-1000.
Limbs limbsInPlaceOf(RingBackend backend, const SecretParameters &secret, Gadget mask, Gadget body);

/// What packing into `boxes` boxes adds to any one coefficient.
Variance packingNoise(const SecretParameters &secret, const PackingParameters &packing, int boxes);

/// What rounding each word of a ciphertext to so many bits adds, with no centring.
Variance wordRoundingNoise(const SecretParameters &secret, int bits);

/// What a switch between rings adds to each coefficient, by a gadget that keeps every bit. The mask
/// has so many coefficients.
Variance ringSwitchNoise(const SecretParameters &to, int coefficients, Gadget gadget);

/// Of one coefficient that was encrypted under the public key of `secret`.
Variance publicEncryptionNoise(const SecretParameters &secret, const SecretParameters &ephemeral);

/// For the kind `Given`, that of a fresh encryption once the back end has prepared it.
GgswNoise ggswNoise(const SecretParameters &secret, const GgswParameters &key);

/// The factor by which a CMUX multiplies the variance of a level's error.
double levelGain(const SecretParameters &secret, Gadget gadget);

/// `levels` has the sum of the variances of the LWE ciphertexts that the GGSW ciphertext was made
/// from, and as its tail the largest eigenvalue of their covariance.
CmuxNoise cmuxNoise(const SecretParameters &secret, const GgswParameters &key,
                    const GgswNoise &ggsw, ProductNoise levels);

/// For a sum of products of values whose phases are multiples of 2^-bits.
TensorNoise tensorNoise(const SecretParameters &secret, const GgswParameters &key, int pairs,
                        int bits);

/// log2 of the chance that a Gaussian error is at least `margin` in size. Accurate far below the
/// smallest double.
double log2Failure(double margin, Variance variance);

/// How many standard deviations a margin needs, for a Gaussian to pass it so seldom.
double deviationsFor(double log2Chance);

/// The same for the sum of a Gaussian and products. If these have a tail, it is Chernoff's bound.
double log2Failure(double margin, Variance gaussian, ProductNoise products);

/// How much Gaussian noise a margin has room for beside some products.
struct Room {
  Variance alone;
  /// What each unit of the products' variance takes from that, while their tail stays as it is.
  double inflation = 1;

  double beside(Variance products) const { return alone.value - inflation * products.value; }
};

/// Chernoff's bound solved for the Gaussian. It holds for any variance of the products, and is
/// tightest for the one given. Their tail must not be 0.
Room roomBeside(ProductNoise products, double margin, double log2Chance);

} // namespace lutc
