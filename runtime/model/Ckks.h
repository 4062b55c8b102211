// Values that come from a CKKS library or go back to one: how they are scaled, and what switching
// them adds. docs/ckks.md has the method.
#pragma once

#include "runtime/model/Interface.h"

namespace lutc {

/// A shorter secret is not secure, and no library has a longer one.
inline constexpr int minCkksDegree = 1024, maxCkksDegree = 1 << 17;
/// The most bits that the modulus may have above a step. No secure keys are quiet enough for more.
inline constexpr int maxCkksInputBits = 33, maxCkksResultBits = 48;
/// How far the program's input may lie from what the ciphertext holds, in steps of its type.
inline constexpr double ckksRounding = 5.0 / 8;
/// The share by which a ciphertext's scale may differ from the description's.
inline constexpr double ckksScaleTolerance = 0x1p-40;
/// A switch between rings runs once for a whole array, so it can afford the quietest gadget.
inline constexpr Gadget ringSwitchGadget{.baseLog = 4, .levels = 16};

/// A parameter or a result in a CKKS ciphertext. In lutc's ciphertexts each leaf is one digit of
/// `bits` bits, with no padding.
struct CkksValue {
  CkksArray array;
  /// The type of all the leaves, and how many there are.
  Shape leaf;
  size_t count = 0;
  /// The modulus is about 2^bits steps.
  int bits = 0;
  /// The most by which a leaf is off since that is not exact. These three are before scaling.
  double drift = 0;
  double step = 0;
  /// What the modulus stands for.
  double turn = 0;

  /// The program runs on a value this near to the one that a parameter is meant to hold.
  double inputError() const { return array.error + drift + ckksRounding * step; }
  /// The noise that keeps a result within its error, as a share of the modulus.
  double resultMargin() const { return (array.error - drift) / turn; }
};

inline bool isFromCkks(const std::optional<CkksDescription> &ckks, const std::string &parameter) {
  return ckks && ckks->parameters.contains(parameter);
}

/// Nothing unless the description names it. Throws an `Error`, with a remedy, unless its type suits
/// what the description says.
std::optional<CkksValue> ckksParameter(const std::optional<CkksDescription> &ckks,
                                       const Parameter &parameter);
std::optional<CkksValue> ckksResult(const std::optional<CkksDescription> &ckks,
                                    const Signature &signature);

/// Throws an `Error` unless the interface's encodings are what its description calls for.
void validateCkks(const Interface &interface);

/// The CKKS secret, with the noise of the key that leads to it. It is held to the rule for a binary
/// secret, the strictest, as a ternary one may be zero in half its places.
SecretParameters ckksSecret(int degree);

/// The key that packs results under the export secret. A switching key holds it.
PackingParameters exportPackingKey(const SecretParameters &ring, RingBackend ofHandover);

/// The secrets that have a parameter from CKKS.
std::vector<int> importSecrets(const Interface &interface);
/// The export secret alone, with its packing key.
KeyParameters exportKeyParameters(const Interface &interface);

/// Of one switch between rings, and of all in a switching key. Masks come from seeds.
size_t ringSwitchBodyBytes(int fromDegree, int toDegree);
uint64_t switchKeyBodyBytes(const Interface &interface);

/// What switching adds to each coefficient: on the way in to a ring secret, and on the way out.
Variance importNoise(const SecretParameters &ring, int ckksDegree);
Variance exportNoise(const SecretParameters &ring, RingBackend ofHandover,
                     const CkksDescription &ckks);
Variance exportNoise(const Interface &interface);

/// The most noise that a fresh parameter arrives with, whether it is encrypted or switched.
Variance parameterNoiseBound(const Interface &interface, const Parameter &parameter,
                             const Encoding &encoding);

} // namespace lutc
