// The one noise model, shared by the planner, the checking pass, the simulator and the tests.
#pragma once

#include "runtime/model/Parameters.h"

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

  Variance total() const { return key + rounding + fft; }
};

/// What switching an LWE ciphertext from one secret to the other adds.
KeySwitchNoise keySwitchNoise(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget);

/// What the centred switch to modulus 2N adds, for a ring of degree N.
Variance modulusSwitchNoise(const SecretParameters &secret, int degree);

RotationNoise rotationNoise(const SecretParameters &from, const SecretParameters &to,
                            const RotationParameters &rotation);

/// What packing into `boxes` boxes adds to any one coefficient.
Variance packingNoise(const SecretParameters &secret, const PackingParameters &packing, int boxes);

/// log2 of the chance that a Gaussian error is at least `margin` in size. Accurate far below the
/// smallest double.
double log2Failure(double margin, Variance variance);

} // namespace lutc
