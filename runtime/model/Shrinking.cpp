#include "runtime/model/Shrinking.h"

#include "runtime/base/Error.h"
#include "runtime/model/Digits.h"
#include "runtime/model/Noise.h"
#include "runtime/model/PublicKey.h"

#include <bit>

namespace lutc {

size_t shrunkValueCount(const SecretParameters &secret, Shrinking shrinking, size_t digits) {
  return digits +
         (shrinking.isPacked ? sharedMaskWords(secret, digits) : digits * secret.dimension());
}

size_t shrunkSpacing(const SecretParameters &secret, size_t digits) {
  return secret.degree / std::bit_ceil(std::min<size_t>(digits, secret.degree));
}

size_t storedWords(const Shape &shape, const Encoding &encoding, const SecretParameters &secret) {
  size_t values = shrunkValueCount(secret, encoding.shrinking, digitCount(shape, encoding));
  return encoding.isShrunk() ? (values * encoding.shrinking.bits + 63) / 64 : values;
}

const PackingParameters &resultPackingKey(const KeyParameters &keys, const Encoding &result) {
  if (keys.packings.empty() || keys.packings.back().kind != PackingKind::Trace ||
      keys.packings.back().secret != result.secret)
    throw Error("a result is packed, but the last packing key is no trace under its secret");
  return keys.packings.back();
}

Variance resultPackingNoise(const SecretParameters &secret, const PackingParameters &key) {
  // Nothing is spread over a box, as if each had one coefficient.
  return packingNoise(secret, key, secret.degree);
}

Variance shrinkingNoise(const KeyParameters &keys, const Encoding &result) {
  if (!result.isShrunk())
    return {};
  const SecretParameters &secret = keys.secrets[result.secret];
  Variance noise = wordRoundingNoise(secret, result.shrinking.bits);
  if (result.shrinking.isPacked)
    noise += resultPackingNoise(secret, resultPackingKey(keys, result));
  return noise;
}

} // namespace lutc
