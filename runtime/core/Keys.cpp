#include "runtime/core/Keys.h"

#include "runtime/base/Error.h"
#include "runtime/base/Work.h"
#include "runtime/core/Glwe.h"
#include "runtime/core/KeySwitch.h"
#include "runtime/core/RotationKeys.h"
#include "runtime/model/Generations.h"
#include "runtime/model/KeySize.h"
#include "runtime/ring/InstructionSet.h"
#include "runtime/ring/SecretProduct.h"

#include <algorithm>
#include <bit>

namespace lutc {

static size_t traceSteps(const SecretParameters &secret) {
  return std::countr_zero(unsigned(secret.degree));
}

static SeededKey generateTraceKey(const SecretKey &secret, Gadget gadget, RingBackend backend,
                                  Entropy &entropy) {
  auto message = [&](std::span<Torus> out, size_t index, int part) {
    automorphismMessage(out, (size_t{2} << index) + 1, part, secret);
  };
  return encryptMatrices(traceSteps(secret.parameters), {.mask = gadget}, message, secret, entropy,
                         {backend, secret.parameters});
}

/// A matrix has rows for k coefficients of the secret, so there are N matrices. Box 0 is centred on
/// coefficient 0, and the half of it that wraps round changes its sign.
static SeededKey generateBaseAwareKey(const SecretKey &secret, const PackingParameters &packing,
                                      Entropy &entropy) {
  auto message = [&](std::span<Torus> out, size_t index, int part) {
    Torus bit = secret.coefficients[index * secret.parameters.rank + part];
    size_t halfBox = out.size() / packing.boxes / 2;
    std::ranges::fill(out, 0);
    std::ranges::fill(out.first(halfBox), -bit);
    std::ranges::fill(out.last(halfBox), bit);
  };
  return encryptMatrices(secret.parameters.degree, {.mask = packing.gadget}, message, secret,
                         entropy);
}

static PackingKey preparePackingKey(const SeededKey &seeded, const SecretParameters &secret,
                                    const PackingParameters &packing) {
  PackingKey key{secret, packing, {}, {}};
  if (packing.kind == PackingKind::Trace)
    key.automorphisms = prepareMatrices(seeded, traceSteps(secret), {.mask = packing.gadget},
                                        makeRing(packing.backend, secret, packing.limbs));
  else
    key.rows = expandMatrices(seeded, secret.degree, {.mask = packing.gadget}, secret);
  return key;
}

/// Word i of an LWE ciphertext counts -s_i times in its phase, and the body once. Each is carried
/// into every row of a GGSW level.
static SeededKey generatePrivateKeySwitchKey(const SecretKey &secret, Gadget gadget,
                                             Entropy &entropy) {
  size_t words = lweWords(secret.parameters), parts = secret.parameters.rank + 1;
  auto message = [&](std::span<Torus> out, size_t index, int) {
    size_t word = index / parts;
    ggswMessage(out, word + 1 < words ? -Torus(secret.coefficients[word]) : 1, int(index % parts),
                secret);
  };
  return encryptMatrices(words * parts, {.body = gadget}, message, secret, entropy);
}

/// Matrix i replaces mask j by its product with S_i S_j.
static SeededKey generateSchemeSwitchKey(const SecretKey &secret, Gadget gadget, Grid grid,
                                         Entropy &entropy) {
  auto message = [&](std::span<Torus> out, size_t index, int part) {
    std::span<const uint8_t> all = secret.coefficients;
    size_t degree = out.size();
    SecretVector<Torus> factor(&all[index * degree], &all[index * degree] + degree);
    std::ranges::fill(out, 0);
    SecretProduct(all.subspan(part * degree, degree), int(degree)).addTo(out, factor);
  };
  return encryptMatrices(secret.parameters.rank, {.mask = gadget}, message, secret, entropy, grid);
}

static void generateGgswKey(SeededKeys &out, const SecretKey &secret, const GgswParameters &key,
                            Entropy &entropy) {
  auto nothing = [](std::span<Torus> message, size_t, int) { std::ranges::fill(message, 0); };
  Grid grid(key.backend, secret.parameters);
  out.zeros.push_back(encryptMatrices(1, {.body = {1, 1}}, nothing, secret, entropy, grid));
  SeededKey &conversion = out.conversions.emplace_back();
  SeededKey &schemeSwitch = out.schemeSwitches.emplace_back();
  if (key.hasTrace()) {
    conversion = generateTraceKey(secret, key.conversion, key.backend, entropy);
    schemeSwitch = generateSchemeSwitchKey(secret, key.schemeSwitch, grid, entropy);
  } else if (key.kind == GgswKind::KeySwitch) {
    conversion = generatePrivateKeySwitchKey(secret, key.conversion, entropy);
  }
}

static GgswKey prepareGgswKey(const SeededKey &conversion, const SeededKey &schemeSwitch,
                              const SecretParameters &secret, const GgswParameters &parameters) {
  GgswKey key{secret, parameters, makeRing(parameters.backend, secret)};
  if (parameters.hasTrace()) {
    key.automorphisms =
        prepareMatrices(conversion, traceSteps(secret), {.mask = parameters.conversion},
                        makeRing(parameters.backend, secret, parameters.limbs));
    key.schemeSwitch =
        prepareMatrices(schemeSwitch, secret.rank, {.mask = parameters.schemeSwitch}, key.ring);
  } else if (parameters.kind == GgswKind::KeySwitch) {
    key.rows = expandMatrices(conversion, lweWords(secret) * (secret.rank + 1),
                              {.body = parameters.conversion}, secret);
  }
  return key;
}

static void requireMatch(bool matches) {
  if (!matches)
    throw Error("the keys do not match their parameters");
}

SecretKeys generateSecretKeys(const KeyParameters &parameters, Entropy &entropy) {
  chooseInstructionSet();
  validateKeyParameters(parameters);
  SecretKeys keys{parameters, {}};
  for (const SecretParameters &secret : parameters.secrets)
    keys.secrets.push_back(generateSecretKey(secret, entropy));
  return keys;
}

SeededKeys generateEvaluationKeys(const SecretKeys &keys, Entropy &entropy) {
  const KeyParameters &parameters = keys.parameters;
  std::vector<SecretKey> secrets = keys.secrets;
  chooseInstructionSet();
  validateKeyParameters(parameters);
  if (secrets.size() == heldSecrets(parameters).size())
    for (size_t i = secrets.size(); i < parameters.secrets.size(); ++i)
      secrets.push_back(generateSecretKey(parameters.secrets[i], entropy));
  requireMatch(secrets.size() == parameters.secrets.size());
  for (size_t i = 0; i < secrets.size(); ++i)
    requireMatch(secrets[i].parameters == parameters.secrets[i] &&
                 secrets[i].coefficients.size() == size_t(parameters.secrets[i].dimension()));

  workObserver.expect(evaluationKeyBodyBytes(parameters));
  SeededKeys seeded{parameters};
  for (const KeySwitchParameters &key : parameters.keySwitches)
    seeded.keySwitches.push_back(
        generateKeySwitchKey(secrets[key.from], secrets[key.to], key, entropy));
  for (const RotationParameters &key : parameters.rotations)
    seeded.rotations.push_back(
        generateRotationKey(secrets[key.from], secrets[key.to], key, entropy));
  for (const PackingParameters &key : parameters.packings)
    seeded.packings.push_back(
        key.kind == PackingKind::Trace
            ? generateTraceKey(secrets[key.secret], key.gadget, key.backend, entropy)
            : generateBaseAwareKey(secrets[key.secret], key, entropy));
  for (const GgswParameters &key : parameters.ggsws)
    generateGgswKey(seeded, secrets[key.secret], key, entropy);
  return seeded;
}

PreparedKeys prepareKeys(KeySource &source, const KeyFilter &isNeeded) {
  const KeyParameters &parameters = source.parameters;
  const std::vector<SecretParameters> &secrets = parameters.secrets;
  chooseInstructionSet();
  validateKeyParameters(parameters);

  PreparedKeys keys{parameters, std::vector<KeySwitchKey>(parameters.keySwitches.size()),
                    std::vector<RotationKey>(parameters.rotations.size())};
  SeededKeys small;
  for (const KeyPlace &place : placesOf(parameters)) {
    if (place.list != KeyList::KeySwitches && place.list != KeyList::Rotations) {
      (small.*keyLists[size_t(place.list)]).push_back(source.readWhole(place));
    } else if (!isNeeded(place)) {
      source.skip(place);
    } else if (place.list == KeyList::KeySwitches) {
      const KeySwitchParameters &key = parameters.keySwitches[place.index];
      keys.keySwitches[place.index] =
          prepareKeySwitchKey(source.readWhole(place), secrets[key.from], secrets[key.to], key);
    } else {
      const RotationParameters &key = parameters.rotations[place.index];
      keys.rotations[place.index] =
          prepareRotationKey(source, place, secrets[key.from], secrets[key.to], key);
    }
  }
  source.finish();

  for (size_t i = 0; const PackingParameters &key : parameters.packings)
    keys.packings.push_back(preparePackingKey(small.packings[i++], secrets[key.secret], key));
  for (size_t i = 0; i < parameters.ggsws.size(); ++i) {
    const GgswParameters &key = parameters.ggsws[i];
    const SecretParameters &secret = secrets[key.secret];
    keys.ggsws.push_back(
        prepareGgswKey(small.conversions[i], small.schemeSwitches[i], secret, key));
    keys.ggsws.back().zero = expandRow(small.zeros[i], secret, 0, {key.backend, secret});
  }
  return keys;
}

PreparedKeys prepareKeys(const SeededKeys &seeded) {
  return prepareKeys(*sourceOf(seeded), [](const KeyPlace &) { return true; });
}

} // namespace lutc
