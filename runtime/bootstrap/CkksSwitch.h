// Between the coefficients of a CKKS ciphertext and one LWE ciphertext for each: Liu, Micciancio
// and Polyakov, "Large-Precision Homomorphic Sign Evaluation using FHEW/TFHE Bootstrapping",
// section 9.
#pragma once

#include "runtime/bootstrap/PackTrace.h"
#include "runtime/bootstrap/RingSwitch.h"
#include "runtime/model/Ckks.h"

namespace lutc {

/// Coefficients modulo the description's modulus. It decrypts to c0 + c1 s.
struct RlweCiphertext {
  std::vector<uint64_t> c0, c1;
};

struct SwitchKeys {
  /// From the CKKS secret to each of `importSecrets`.
  std::map<int, SeededKey> imports;
  /// Under the export secret, and from that to the CKKS secret. Empty if no result goes there.
  SeededKey packing, exports;
};

/// Throws an `Error` unless the coefficients are -1, 0 or 1, and dense enough to be secure.
SecretKey checkedCkksSecret(SecretVector<uint8_t> coefficients);

SwitchKeys generateSwitchKeys(const Interface &interface, const SecretKeys &keys,
                              const SecretKey &ckks, Entropy &entropy);

class CkksImport {
public:
  CkksImport(const CkksDescription &ckks, CkksValue value, const SeededKey &key,
             const SecretParameters &secret);

  /// An LWE ciphertext for each leaf, back to back.
  std::vector<Torus> apply(const RlweCiphertext &in) const;

private:
  uint64_t modulus;
  CkksValue value;
  SecretParameters secret;
  RingSwitch ring;
};

class CkksExport {
public:
  /// `parameters` are those of `exportKeyParameters`.
  CkksExport(const CkksDescription &ckks, CkksValue value, const SwitchKeys &keys,
             const KeyParameters &parameters);

  RlweCiphertext apply(std::span<const Torus> leaves);

private:
  /// Under the export secret, in the ring of the switch.
  std::vector<Torus> pack(std::span<const Torus> leaves);

  size_t degree;
  uint64_t modulus;
  CkksValue value;
  PackingKey packing;
  TraceScratch scratch;
  RingSwitch ring;
};

} // namespace lutc
