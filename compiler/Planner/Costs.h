// Predicted seconds, from coefficients fitted to the runtime.
#pragma once

#include "runtime/model/Parameters.h"

#include <array>

namespace lutc {

/// Seconds for one unit of each kind of work. The defaults are fixed, so that the same source and
/// options give the same plan on every machine.
struct Costs {
  /// For each transform, N log2 N.
  double transform = 4.0e-11;
  /// For each transform, N times the doublings of N past 2048, which leave the nearest cache.
  double largeTransform = 1.0e-10;
  /// For each product with a key polynomial, N.
  double product = 8.0e-11;
  /// For each pass over a rotation key, its bytes in memory.
  double rotationKeyByte = 1.0e-11;
  /// For each key switch, and for each pass over its key, the key's bytes in memory.
  double keySwitchByte = 1.0e-11;
  double keySwitchPassByte = 2.0e-11;
  /// For each term of a sum and each tap of an extraction, the words of a ciphertext.
  double word = 4.0e-10;
  /// How much slower the `fftw` back end is than `fft`.
  double fftwFactor = 3.0;
};

/// The operations of one batch, which may run side by side.
struct BatchWork {
  /// By key set.
  std::array<size_t, 2> rotations{}, keySwitches{};
  size_t packings = 0, packedEntries = 0;
  /// Terms of sums and taps of extractions.
  size_t terms = 0;
};

/// Ciphertexts that go through a key, and the passes over it that they share.
struct KeyLoad {
  double count = 0, passes = 0;
};

/// The work of the busiest thread, added up over batches.
struct Workload {
  std::array<KeyLoad, 2> rotations, keySwitches;
  double packings = 0, packedEntries = 0, terms = 0;

  void add(const BatchWork &batch, unsigned threads);
};

double rotationSeconds(const Costs &costs, KeyLoad load, int smallDimension,
                       const SecretParameters &ring, const RotationParameters &rotation);
double keySwitchSeconds(const Costs &costs, KeyLoad load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget);
double packingSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes);
double linearSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring);

/// All of the above. Secret 0 is the ring's, and key set i has key switch i and rotation i.
double totalSeconds(const Costs &costs, const Workload &work, const KeyParameters &keys, int boxes);

} // namespace lutc
