// A plan's keys in their three forms: secret, seeded for files, and prepared for evaluation.
#pragma once

#include "runtime/core/Lwe.h"
#include "runtime/ring/Ring.h"

namespace lutc {

struct SecretKeys {
  KeyParameters parameters;
  /// One for each of `parameters.secrets`, or only for those that a secret key holds.
  std::vector<SecretKey> secrets;
};

/// An evaluation key without its masks, which come from the seed.
struct SeededKey {
  Seed seed{};
  /// Little-endian words in coefficient form. runtime/model/KeySize.h gives the size.
  std::vector<uint8_t> bodies;

  bool operator==(const SeededKey &) const = default;
};

/// Each list parallels the list of the same name in `parameters`.
struct SeededKeys {
  KeyParameters parameters;
  std::vector<SeededKey> keySwitches, rotations, packings;
  /// The three parts of each GGSW key.
  std::vector<SeededKey> conversions, schemeSwitches, zeros;

  bool operator==(const SeededKeys &) const = default;
};

struct KeySwitchKey {
  SecretParameters from, to;
  Gadget gadget;
  KeySwitchKind kind;
  /// Words of the target's width, in the order that the key switch reads them. A seeded key has
  /// only its bodies here.
  Buffer words;
  Seed seed;
};

struct RotationKey {
  SecretParameters from, to;
  RotationParameters parameters;
  /// GGSW ciphertexts. `ginx` has one of each bit of `from`, and `ginx-ternary` two for each
  /// coefficient. The kinds with automorphisms have one of X^s for each coefficient s, and then of
  /// the inverse of their product. `unfolded-spectra` has one for each step and pattern, and
  /// `unfolded` none here, but the ring and the gadget.
  PreparedMatrices ggsws;
  /// For X -> X^5, X^25 and so on through the window, and then, unless sparse, for X -> 1/X.
  PreparedMatrices automorphisms;
  /// Of an unfolded key, in coefficient form: for each step and each pattern of its bits, a GGSW
  /// ciphertext of whether the secret has that pattern.
  Buffer patterns;
  /// A GLWE encryption of zero, with negligible noise, made from a row of the key.
  std::vector<Torus> zero;
};

struct PackingKey {
  SecretParameters secret;
  PackingParameters parameters;
  /// Of a trace key. Entry i is for X -> X^(2^(i+1) + 1).
  PreparedMatrices automorphisms;
  /// Of a base-aware key: GLWE ciphertexts in coefficient form. Row i * levels + l holds
  /// -s_i / B^(l+1) throughout box 0.
  Buffer rows;
};

struct GgswKey {
  SecretParameters secret;
  GgswParameters parameters;
  std::shared_ptr<const Ring> ring;
  /// Of a trace key: as for packing, and for each polynomial of the secret its product with all.
  PreparedMatrices automorphisms, schemeSwitch;
  /// Of a private key switch: GLWE ciphertexts in coefficient form, by word of the input, then by
  /// row of the result, then by level.
  Buffer rows;
  /// A GLWE encryption of zero, for the salts of CMUXes.
  std::vector<Torus> zero;

  GlweGadget gadget() const { return {parameters.gadget, parameters.gadget}; }
};

struct PreparedKeys {
  KeyParameters parameters;
  std::vector<KeySwitchKey> keySwitches;
  std::vector<RotationKey> rotations;
  std::vector<PackingKey> packings;
  std::vector<GgswKey> ggsws;
};

/// These three throw an Error if the parameters are unsupported or a size does not match them. They
/// do not judge security. The last two run on `threadCount()` threads.
SecretKeys generateSecretKeys(const KeyParameters &parameters, Entropy &entropy);
SeededKeys generateEvaluationKeys(const SecretKeys &secrets, Entropy &entropy);
PreparedKeys prepareKeys(const SeededKeys &seeded);

} // namespace lutc
