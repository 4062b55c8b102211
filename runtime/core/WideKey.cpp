#include "runtime/core/WideKey.h"

#include "runtime/base/Parallel.h"
#include "runtime/base/Work.h"
#include "runtime/core/Glwe.h"
#include "runtime/model/KeySize.h"
#include "runtime/ring/SecretProduct.h"

#include <algorithm>
#include <cstring>

namespace lutc {
namespace {

using Wide = unsigned __int128;

/// Keeps the bits of a lower word that the modulus has.
Torus lowMaskOf(const RotationParameters &rotation) {
  return ~Torus{0} << (maxKeyModulusBits - rotation.log2Modulus);
}

void fillMasks(RandomStream &stream, std::span<Torus> high, std::span<Torus> low, Torus lowMask) {
  stream.fill(high);
  stream.fill(low);
  for (Torus &word : low)
    word &= lowMask;
}

/// One thread's part in encrypting rows.
class WideEncryptor {
public:
  WideEncryptor(const SecretKey &key, const RotationParameters &rotation)
      : rotation(rotation), degree(key.parameters.degree), product(key.coefficients, int(degree)),
        high(key.coefficients.size()), low(high.size()), half(high.size()), sums(4 * degree) {}

  /// Writes the body of an encryption of the message times `weight`, and returns its end.
  uint8_t *encrypt(uint8_t *out, std::span<const Torus> message, Torus weight,
                   RandomStream &maskStream, RandomStream &noiseStream) {
    fillMasks(maskStream, high, low, lowMaskOf(rotation));
    auto sum = [&](size_t index) { return std::span(sums).subspan(index * degree, degree); };
    std::ranges::fill(sums, 0);
    product.addTo(sum(0), high);
    // Products of half words do not overflow, so their carries into the top word are kept.
    for (int shift : {0, 32}) {
      std::ranges::transform(low, half.begin(),
                             [=](Torus word) { return uint32_t(word >> shift); });
      product.addTo(sum(1 + shift / 32), half);
    }
    noiseStream.fillGaussian(sum(3), rotation.log2Sigma + rotation.log2Modulus);

    size_t lowBytes = extraBytes(rotation);
    uint8_t *rest = out + degree * sizeof(Torus);
    for (size_t j = 0; j < degree; ++j, rest += lowBytes) {
      auto term = [&](size_t index, int shift) { return Wide(int64_t(sum(index)[j])) << shift; };
      Wide body = term(0, 64) + term(1, 0) + term(2, 32) +
                  term(3, maxKeyModulusBits - rotation.log2Modulus);
      Torus top = Torus(body >> 64) + message[j] * weight;
      Torus below = Torus(body) >> (64 - 8 * lowBytes);
      std::memcpy(out + j * sizeof top, &top, sizeof top);
      std::memcpy(rest, &below, lowBytes);
    }
    return rest;
  }

private:
  const RotationParameters &rotation;
  size_t degree;
  SecretProduct product;
  std::vector<Torus> high, low, half;
  SecretVector<Torus> sums;
};

} // namespace

SeededKey encryptWideGgsws(std::span<const uint8_t> bits, const RotationParameters &rotation,
                           const SecretKey &key, Entropy &entropy) {
  const SecretParameters &ring = key.parameters;
  size_t matrixBytes =
      rotation.rows(ring.rank) * (sizeof(Torus) + extraBytes(rotation)) * ring.degree;
  SeededKey seeded{entropy.nextSeed(), std::vector<uint8_t>(bits.size() * matrixBytes)};
  SecretSeed noiseSeed(entropy);
  std::vector<std::optional<WideEncryptor>> encryptors(threadCount());
  parallelFor(bits.size(), [&](size_t matrix, int worker) {
    std::optional<WideEncryptor> &own = encryptors[worker];
    WideEncryptor &encryptor = own ? *own : own.emplace(key, rotation);
    RandomStream masks(seeded.seed, matrix), noise(noiseSeed.bytes, matrix);
    SecretVector<Torus> message(ring.degree);
    uint8_t *out = &seeded.bodies[matrix * matrixBytes];
    for (int part = 0; part <= ring.rank; ++part) {
      Gadget gadget = part < ring.rank ? rotation.mask : rotation.body;
      ggswMessage(message, bits[matrix], part, key);
      for (int level = 0; level < gadget.levels; ++level)
        out = encryptor.encrypt(out, message, gadget.weight(level), masks, noise);
    }
    workObserver.add(matrixBytes);
  });
  return seeded;
}

WideRows::WideRows(RandomStream masks, const uint8_t *bodies, const SecretParameters &ring,
                   const RotationParameters &rotation)
    : maskWords(ring.dimension()), degree(ring.degree), lowBytes(extraBytes(rotation)),
      lowMask(lowMaskOf(rotation)), masks(std::move(masks)), bodies(bodies),
      words(2 * glweWords(ring)) {}

WideRows::WideRows(const SeededKey &seeded, size_t matrix, const SecretParameters &ring,
                   const RotationParameters &rotation)
    : WideRows({seeded.seed, matrix},
               &seeded.bodies[matrix * rotation.rows(ring.rank) * ring.degree *
                              (sizeof(Torus) + extraBytes(rotation))],
               ring, rotation) {}

GlweView WideRows::next() {
  std::span<Torus> high = std::span(words).first(words.size() / 2);
  std::span<Torus> low = std::span(words).last(words.size() / 2);
  fillMasks(masks, high.first(maskWords), low.first(maskWords), lowMask);
  std::memcpy(&high[maskWords], bodies, degree * sizeof(Torus));
  bodies += degree * sizeof(Torus);
  for (size_t j = 0; j < degree; ++j, bodies += lowBytes) {
    // The word that ends with these bytes, which is quicker to load than a few of them.
    Torus below = 0;
    std::memcpy(&below, bodies + lowBytes - sizeof below, sizeof below);
    low[maskWords + j] = below & ~Torus{0} << (64 - 8 * lowBytes);
  }
  return words;
}

} // namespace lutc
