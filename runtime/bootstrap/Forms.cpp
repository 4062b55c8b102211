#include "runtime/bootstrap/Forms.h"

#include "runtime/bootstrap/Extraction.h"
#include "runtime/core/BitPacking.h"
#include "runtime/core/Glwe.h"
#include "runtime/model/Shrinking.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace lutc {
namespace {

/// Gives the rows of one packed or GGSW ciphertext in turn.
class RowReader {
public:
  RowReader(const EncryptedValue &value, size_t index, const SecretParameters &secret)
      : secret(secret), masks(*value.seed, value.first + index),
        bodies(value.words.subspan(index * bodyWords(value.encoding, secret))) {}

  GlweView next(GlweRef out) {
    masks.fill(out.first(secret.dimension()));
    std::ranges::copy(bodies.first(secret.degree), &out[secret.dimension()]);
    bodies = bodies.subspan(secret.degree);
    return out.first(glweWords(secret));
  }

private:
  const SecretParameters &secret;
  RandomStream masks;
  std::span<const Torus> bodies;
};

/// The first row of the body holds the bit over B, which is rescaled to the encoding's step.
Torus phaseOfGgsw(const EncryptedValue &value, size_t bit, const SecretKey &key, GlweRef spare) {
  const Encoding &encoding = value.encoding;
  RowReader rows(value, bit, key.parameters);
  for (int row = 0; row <= key.parameters.rank * encoding.gadget.levels; ++row)
    rows.next(spare);
  std::vector<Torus> top(lweWords(key.parameters));
  extract(top, spare, std::array{Tap()});
  Torus weight = encoding.gadget.weight(0);
  return (phase(top, key) + weight / 2) / weight << (64 - encoding.phaseBits);
}

/// Leaves the body as it is.
void copyMasks(GlweRef out, const EncryptedValue &value, size_t polynomial,
               const SecretParameters &secret) {
  size_t words = secret.dimension();
  std::ranges::copy(value.masks.subspan(polynomial * words, words), out.begin());
}

} // namespace

EncryptedValue storedValue(std::span<const Torus> words, size_t digits, const Encoding &encoding,
                           const SecretParameters &secret) {
  if (!encoding.isShrunk())
    return {.encoding = encoding, .words = words};
  auto all =
      std::make_shared<std::vector<Torus>>(shrunkValueCount(secret, encoding.shrinking, digits));
  unpackBits(*all, words, encoding.shrinking.bits);
  if (!encoding.shrinking.isPacked)
    return {.encoding = encoding, .words = *all, .owner = all};
  return {.encoding = encoding,
          .words = std::span(*all).last(digits),
          .owner = all,
          .masks = std::span(*all).first(all->size() - digits),
          .spacing = shrunkSpacing(secret, digits)};
}

SeededCiphertexts encryptPhases(std::span<const Torus> phases, const Encoding &encoding,
                                const SecretKey &key, Entropy &entropy) {
  if (encoding.form == Form::Lwe || encoding.form == Form::GgswLevels)
    return encrypt(phases, key, entropy);
  if (encoding.isPacked())
    return encryptPolynomials(phases, key, entropy);
  SecretVector<uint8_t> bits(phases.size());
  std::ranges::transform(phases, bits.begin(),
                         [&](Torus phase) { return phase >> (64 - encoding.phaseBits); });
  SeededKey matrices = encryptGgsws(bits, {encoding.gadget, encoding.gadget}, key, entropy);
  SeededCiphertexts seeded{matrices.seed,
                           std::vector<Torus>(matrices.bodies.size() / sizeof(Torus))};
  std::memcpy(seeded.bodies.data(), matrices.bodies.data(), matrices.bodies.size());
  return seeded;
}

SecretVector<Torus> phasesOf(const EncryptedValue &value, const SecretKey &key) {
  const SecretParameters &secret = key.parameters;
  const Encoding &encoding = value.encoding;
  size_t count =
      value.words.size() / (value.hasOnlyBodies() ? bodyWords(encoding, secret) : lweWords(secret));
  size_t each = encoding.isPacked() ? secret.degree : 1;
  SecretVector<Torus> phases(count * each);
  std::vector<Torus> lwe(lweWords(secret)), glwe(glweWords(secret));
  for (size_t i = 0; i < count; ++i) {
    if (encoding.isPacked()) {
      readGlwe(glwe, value, i, secret);
      glwePhase(std::span(phases).subspan(i * each, each), glwe, key);
    } else if (encoding.form == Form::Ggsw) {
      phases[i] = phaseOfGgsw(value, i, key, glwe);
    } else {
      readLwe(lwe, value, i, secret, glwe);
      phases[i] = phase(lwe, key);
    }
  }
  return phases;
}

void readLwe(LweRef out, const EncryptedValue &value, size_t phase, const SecretParameters &secret,
             GlweRef spare) {
  assert(value.encoding.form != Form::Ggsw);
  if (!value.masks.empty()) {
    size_t start = value.first * bodyWords(value.encoding, secret);
    size_t position = (start + phase) * value.spacing;
    copyMasks(spare, value, position / secret.degree, secret);
    extract(out, spare.first(glweWords(secret)),
            std::array{Tap{.position = int64_t(position % secret.degree)}});
    out.back() = value.words[phase];
  } else if (!value.seed) {
    std::ranges::copy(value.words.subspan(phase * out.size(), out.size()), out.begin());
  } else if (value.encoding.isPacked()) {
    GlweView polynomial = RowReader(value, phase / secret.degree, secret).next(spare);
    extract(out, polynomial, std::array{Tap{.position = int64_t(phase % secret.degree)}});
  } else {
    expand(out, secret, *value.seed, value.first + phase, value.words[phase]);
  }
}

void readGlwe(GlweRef out, const EncryptedValue &value, size_t polynomial,
              const SecretParameters &secret) {
  assert(value.encoding.isPacked());
  if (value.seed) {
    RowReader(value, polynomial, secret).next(out);
    return;
  }
  copyMasks(out, value, value.first + polynomial, secret);
  std::ranges::copy(value.words.subspan(polynomial * secret.degree, secret.degree),
                    &out[secret.dimension()]);
}

void readGgswRows(std::span<Torus> out, const EncryptedValue &value, size_t bit,
                  const SecretParameters &secret) {
  assert(value.encoding.form == Form::Ggsw &&
         out.size() == size_t(secret.rank + 1) * value.encoding.gadget.levels * glweWords(secret));
  for (RowReader rows(value, bit, secret); !out.empty(); out = out.subspan(glweWords(secret)))
    rows.next(out);
}

} // namespace lutc
