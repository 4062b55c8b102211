// One thread's keys and memory, and the noise of the steps that need no rotation.
#pragma once

#include "compiler/Measurement/Tally.h"
#include "runtime/exec/Backend.h"

#include <random>

namespace lutc {

using Ciphertext = std::vector<Torus>;

struct Bench {
  Bench(const SecretKeys &secrets, const LoadedKeys &loaded);

  Ciphertext encrypt(Torus phase, int secret);
  Torus phaseOf(LweView ciphertext, int secret) const;
  /// How many coefficients, below 2N, the rotation key turns a table by for this selector.
  int turnOf(LweView selector, int key, int stride) const;

  const SecretKeys &secrets;
  const KeyParameters &keys;
  std::unique_ptr<Primitives> device;

  Entropy entropy;
  std::mt19937_64 random;
};

// What these steps add depends only on the masks, which are uniform in any ciphertext. So each is
// given fresh encryptions, and its output's phase is compared with its input's.

Cluster probeKeySwitch(Bench &bench, int key);
Cluster probeModulusSwitch(Bench &bench, int rotationKey, int stride);
Cluster probePacking(Bench &bench, int key, int boxes);

} // namespace lutc
