#include "runtime/model/KeySize.h"

#include "runtime/base/Error.h"
#include "runtime/model/Primes.h"
#include "runtime/model/Sharing.h"

#include <bit>
#include <string>

namespace lutc {

static void require(bool condition, const std::string &rule) {
  if (!condition)
    throw Error("unsupported key parameters: " + rule);
}

static void validateSecret(const SecretParameters &secret) {
  require(secret.rank >= 1 && secret.degree >= 1 &&
              int64_t{secret.rank} * secret.degree <= maxDimension,
          "a secret's dimension must be from 1 to " + std::to_string(maxDimension));
  require(secret.log2Modulus == 16 || secret.log2Modulus == 32 || secret.log2Modulus == 64,
          "a modulus must have 16, 32 or 64 bits");
  require(secret.log2Sigma >= -secret.log2Modulus && secret.log2Sigma <= -4,
          "a secret's noise must lie between one unit and 1/16 of its modulus");
}

static void validateRingSecret(const SecretParameters &secret) {
  require(secret.degree >= minRingDegree && secret.degree <= maxRingDegree &&
              std::has_single_bit(unsigned(secret.degree)),
          "a ring's degree must be a power of two from " + std::to_string(minRingDegree) + " to " +
              std::to_string(maxRingDegree));
  require(secret.rank <= maxRingRank,
          "a ring secret has at most " + std::to_string(maxRingRank) + " polynomials");
  require(secret.log2Modulus == 64, "a ring's modulus must have 64 bits");
}

static void validateBinaryRing(const SecretParameters &secret) {
  validateRingSecret(secret);
  require(secret.distribution == Distribution::Binary,
          "only a binary ring secret can have base-aware packing and GGSW keys");
}

static void validateBackend(RingBackend backend, const SecretParameters &secret) {
  require(
      backend != RingBackend::Ntt16 ||
          (secret.degree >= nttLength && nttPrimesFor(secret.log2Sigma) <= int(nttPrimes.size())),
      "'ntt16' needs a degree of at least 512, and noise that six primes can hold");
}

static void validateGadget(Gadget gadget, int log2Modulus) {
  require(gadget.baseLog >= 1 && gadget.baseLog <= maxBaseLog,
          "a gadget's base must be from 2 to 2^" + std::to_string(maxBaseLog));
  require(gadget.levels >= 1 && gadget.levels <= log2Modulus / gadget.baseLog,
          "a gadget must have at least one level, and no more bits than its modulus");
}

static void validateLimbs(Limbs limbs, RingBackend backend, int log2Modulus = 64) {
  require(limbs == Limbs() || (limbs.count > 1 && limbs.count <= maxLimbs && limbs.upperBits >= 1 &&
                               limbs.upperBits <= maxLimbBits && limbs.exactBits() < log2Modulus),
          "a split key's limbs must fit its modulus");
  require(!limbs.isSplit() || backend == RingBackend::Fft, "only 'fft' takes split keys");
}

static void validateRotation(const RotationParameters &rotation, const SecretParameters &from,
                             const SecretParameters &to) {
  validateRingSecret(to);
  validateGadget(rotation.mask, 64);
  validateGadget(rotation.body, 64);
  require(rotation.suits(from.distribution), "a rotation must suit its small secret");
  require(rotation.log2Modulus >= 64 && rotation.log2Modulus <= maxKeyModulusBits,
          "a rotation key's modulus must have from 64 to 128 bits");
  validateLimbs(rotation.limbs, rotation.backend, rotation.log2Modulus);
  validateBackend(rotation.backend, rotation.encryptedUnder(to));
  int widest = rotation.usesAutomorphisms() ? maxAutomorphismWindow : maxUnfolding;
  require(rotation.isGinx() ? rotation.window == 0
                            : rotation.window >= 1 && rotation.window <= widest,
          "a rotation's window must suit its kind");
  require(!rotation.sumsSpectra() || (rotation.window == 2 && rotation.backend == RingBackend::Fft),
          "a key for 'unfolded-spectra' must have a window of 2, and be for 'fft'");
  if (rotation.monomial != Gadget())
    validateGadget(rotation.monomial, 63);
  require((rotation.isGinx() && rotation.monomial == Gadget()) ||
              (!rotation.limbs.isSplit() && !rotation.hasLargeModulus()),
          "only a plain 'ginx' key can be split, or have a modulus above 2^64");
  double noiseBits = rotation.log2Sigma + rotation.log2Modulus;
  require(rotation.hasLargeModulus()
              ? (rotation.limbs.isSplit() || rotation.backend == RingBackend::Ntt16) &&
                    noiseBits >= 0 && noiseBits <= 58
              : rotation.log2Sigma == 0,
          "a key with a modulus above 2^64 must be split or for 'ntt16', and have noise of 1 to "
          "2^58 units");
}

bool isRingSecret(const SecretParameters &secret) {
  return secret.degree >= minRingDegree && secret.degree <= maxRingDegree &&
         secret.rank <= maxRingRank && secret.log2Modulus == 64;
}

void validateKeyParameters(const KeyParameters &keys) {
  auto secret = [&](int index) {
    require(index >= 0 && size_t(index) < keys.secrets.size(), "a key names an unknown secret");
    return keys.secrets[index];
  };
  for (const SecretParameters &each : keys.secrets)
    validateSecret(each);
  if (keys.hasPublicKey)
    validateRingSecret(secret(0));
  if (keys.sharedSecret)
    require(keys.hasPublicKey && keys.extensions.empty() && handoverKey(keys).to != 0,
            "a shared secret needs a public key under another, and its keys cannot be extended");
  if (keys.exportSecret)
    require(!keys.sharedSecret && secret(handoverKey(keys).to).rank == 1,
            "the secret of results for CKKS must be one polynomial, and cannot be shared");
  for (const KeySwitchParameters &keySwitch : keys.keySwitches) {
    int degree = secret(keySwitch.to).degree;
    require(
        std::has_single_bit(unsigned(degree)) && degree <= maxKeySwitchDegree &&
            (secret(keySwitch.from).dimension() % minRingDegree == 0 || degree == 1),
        "a key switch's target must have degree 1, or after a ring secret a power of two up to " +
            std::to_string(maxKeySwitchDegree));
    int log2Modulus = secret(keySwitch.to).log2Modulus;
    require(log2Modulus <= 32, "a key switch must end in words of 16 or 32 bits");
    validateGadget(keySwitch.gadget, log2Modulus);
    require(keySwitch.kind != KeySwitchKind::Lookup || keySwitch.gadget.baseLog <= maxLookupBaseLog,
            "a key switch by lookup has a base of at most 2^" + std::to_string(maxLookupBaseLog));
  }
  for (const RotationParameters &rotation : keys.rotations)
    validateRotation(rotation, secret(rotation.from), secret(rotation.to));
  for (const PackingParameters &packing : keys.packings) {
    (packing.kind == PackingKind::Trace ? validateRingSecret
                                        : validateBinaryRing)(secret(packing.secret));
    validateBackend(packing.backend, secret(packing.secret));
    validateGadget(packing.gadget, 64);
    validateLimbs(packing.limbs, packing.backend);
    require(!packing.limbs.isSplit() || packing.kind == PackingKind::Trace,
            "a base-aware packing key cannot be split");
    if (packing.kind == PackingKind::Trace)
      require(packing.boxes == 0, "a trace packing key is not made for one number of boxes");
    else
      require(packing.boxes >= 1 && packing.boxes <= secret(packing.secret).degree / 2 &&
                  std::has_single_bit(unsigned(packing.boxes)),
              "a base-aware packing key's boxes must be a power of two, at most half the degree");
  }
  for (const GgswParameters &ggsw : keys.ggsws) {
    validateBinaryRing(secret(ggsw.secret));
    validateBackend(ggsw.backend, secret(ggsw.secret));
    validateGadget(ggsw.gadget, 63);
    validateLimbs(ggsw.limbs, ggsw.backend);
    require(!ggsw.limbs.isSplit() || ggsw.hasTrace(), "only a trace can have a split GGSW key");
    for (auto [gadget, isUsed] : {std::pair{ggsw.conversion, ggsw.kind != GgswKind::Given},
                                  {ggsw.schemeSwitch, ggsw.hasTrace()}})
      if (isUsed)
        validateGadget(gadget, 64);
      else
        require(gadget == Gadget(), "a GGSW key has a gadget that its kind does not use");
  }
}

uint64_t keySwitchBodyBytes(const SecretParameters &from, const SecretParameters &to, Gadget gadget,
                            KeySwitchKind kind) {
  return uint64_t(from.dimension()) * gadget.levels * rowsPerDigit(gadget, kind) *
         (to.log2Modulus / 8);
}

static uint64_t rowsOf(const SecretParameters &from, const SecretParameters &to,
                       const RotationParameters &rotation) {
  return uint64_t(rotation.matrices(from.dimension())) * rotation.rows(to.rank) +
         uint64_t(rotation.automorphismKeys()) * to.rank * rotation.mask.levels;
}

uint64_t rotationBodyBytes(const SecretParameters &from, const SecretParameters &to,
                           const RotationParameters &rotation) {
  return rowsOf(from, to, rotation) * to.degree * (sizeof(Torus) + extraBytes(rotation));
}

uint64_t packingBodyBytes(const SecretParameters &secret, const PackingParameters &packing) {
  // One matrix for each automorphism, or for each k coefficients of the secret.
  uint64_t matrices = packing.kind == PackingKind::Trace ? std::countr_zero(unsigned(secret.degree))
                                                         : secret.degree;
  return matrices * secret.dimension() * packing.gadget.levels * sizeof(Torus);
}

uint64_t conversionBodyBytes(const SecretParameters &secret, const GgswParameters &ggsw) {
  if (ggsw.kind != GgswKind::KeySwitch)
    return packingBodyBytes(secret, {.gadget = ggsw.conversion, .kind = PackingKind::Trace});
  // For each word of an LWE ciphertext, and each row of a level.
  uint64_t matrices = uint64_t(secret.dimension() + 1) * (secret.rank + 1);
  return matrices * ggsw.conversion.levels * secret.degree * sizeof(Torus);
}

uint64_t schemeSwitchBodyBytes(const SecretParameters &secret, const GgswParameters &ggsw) {
  return uint64_t(secret.rank) * secret.dimension() * ggsw.schemeSwitch.levels * sizeof(Torus);
}

uint64_t evaluationKeyBodyBytes(const KeyParameters &keys) {
  uint64_t bytes = 0;
  for (const KeySwitchParameters &key : keys.keySwitches)
    bytes += keySwitchBodyBytes(keys.secrets[key.from], keys.secrets[key.to], key.gadget, key.kind);
  for (const RotationParameters &key : keys.rotations)
    bytes += rotationBodyBytes(keys.secrets[key.from], keys.secrets[key.to], key);
  for (const PackingParameters &key : keys.packings)
    bytes += packingBodyBytes(keys.secrets[key.secret], key);
  for (const GgswParameters &key : keys.ggsws)
    bytes += conversionBodyBytes(keys.secrets[key.secret], key) +
             schemeSwitchBodyBytes(keys.secrets[key.secret], key) +
             zeroBodyBytes(keys.secrets[key.secret]);
  return bytes;
}

size_t preparedBytes(RingBackend backend, const SecretParameters &secret, Limbs limbs) {
  return backend == RingBackend::Ntt16 ? sizeof(int16_t) * nttPrimesFor(secret.log2Sigma)
                                       : sizeof(double) * limbs.count;
}

uint64_t keySwitchMemoryBytes(const SecretParameters &from, const SecretParameters &to,
                              Gadget gadget, KeySwitchKind kind) {
  return keySwitchBodyBytes(from, to, gadget, kind) *
         (kind == KeySwitchKind::Seeded ? 1 : to.rank + 1);
}

uint64_t rotationMemoryBytes(const SecretParameters &from, const SecretParameters &to,
                             const RotationParameters &rotation) {
  return rowsOf(from, to, rotation) * (to.dimension() + to.degree) *
         (rotation.kind == RotationKind::Unfolded
              ? sizeof(Torus)
              : preparedBytes(rotation.backend, rotation.encryptedUnder(to), rotation.limbs));
}

uint64_t evaluationKeyMemoryBytes(const KeyParameters &keys) {
  uint64_t bytes = 0;
  for (const KeySwitchParameters &key : keys.keySwitches)
    bytes +=
        keySwitchMemoryBytes(keys.secrets[key.from], keys.secrets[key.to], key.gadget, key.kind);
  for (const RotationParameters &key : keys.rotations)
    bytes += rotationMemoryBytes(keys.secrets[key.from], keys.secrets[key.to], key);
  auto add = [&](const auto &key, uint64_t bodyBytes, bool isTransformed, Limbs limbs) {
    const SecretParameters &ring = keys.secrets[key.secret];
    bytes += bodyBytes / sizeof(Torus) * (ring.rank + 1) *
             (isTransformed ? preparedBytes(key.backend, ring, limbs) : sizeof(Torus));
  };
  for (const PackingParameters &key : keys.packings)
    add(key, packingBodyBytes(keys.secrets[key.secret], key), key.kind == PackingKind::Trace,
        key.limbs);
  for (const GgswParameters &key : keys.ggsws) {
    add(key, conversionBodyBytes(keys.secrets[key.secret], key), key.hasTrace(), key.limbs);
    add(key, schemeSwitchBodyBytes(keys.secrets[key.secret], key), true, {});
  }
  return bytes;
}

} // namespace lutc
