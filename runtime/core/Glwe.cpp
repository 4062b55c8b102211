#include "runtime/core/Glwe.h"

#include "runtime/base/Parallel.h"
#include "runtime/base/Work.h"
#include "runtime/ring/SecretProduct.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace lutc {

namespace {

void snap(std::span<Torus> words, Grid grid) {
  if (grid.isCoarse())
    for (Torus &word : words)
      word = grid.snap(word);
}

/// One thread's part in encrypting polynomials.
class Encryptor {
public:
  explicit Encryptor(const SecretKey &key)
      : secret(key.parameters), product(key.coefficients, secret.degree), masks(secret.dimension()),
        body(secret.degree) {}

  /// The body of an encryption of the message times `weight`, until the next call.
  std::span<const Torus> encrypt(std::span<const Torus> message, Torus weight,
                                 RandomStream &maskStream, RandomStream &noiseStream,
                                 Grid grid = {}) {
    maskStream.fill<Torus>(masks);
    snap(masks, grid);
    noiseStream.fillGaussian(body, secret.log2Sigma + 64);
    product.addTo(body, masks);
    for (size_t j = 0; j < body.size(); ++j)
      body[j] += message[j] * weight;
    snap(body, grid);
    workObserver.add(body.size() * sizeof(Torus));
    return body;
  }

private:
  const SecretParameters &secret;
  SecretProduct product;
  std::vector<Torus> masks;
  SecretVector<Torus> body;
};

/// Calls `body(index, encryptor, masks, noise)` in parallel, with a stream for each index.
template <class Body>
void forEachStream(size_t count, const Seed &seed, const SecretKey &key, Entropy &entropy,
                   Body body, size_t firstStream = 0) {
  SecretSeed noiseSeed(entropy);
  std::vector<std::optional<Encryptor>> encryptors(threadCount());
  parallelFor(count, [&](size_t index, int worker) {
    if (!encryptors[worker])
      encryptors[worker].emplace(key);
    RandomStream masks(seed, firstStream + index), noise(noiseSeed.bytes, index);
    body(index, *encryptors[worker], masks, noise);
  });
}

} // namespace

SeededKey encryptMatrices(size_t count, GlweGadget gadget, const MatrixMessage &message,
                          const SecretKey &key, Entropy &entropy, Grid grid) {
  SeededKey seeded{entropy.nextSeed()};
  appendMatrices(seeded, 0, count, gadget, message, key, entropy, grid);
  return seeded;
}

void appendMatrices(SeededKey &seeded, size_t firstStream, size_t count, GlweGadget gadget,
                    const MatrixMessage &message, const SecretKey &key, Entropy &entropy,
                    Grid grid) {
  const SecretParameters &secret = key.parameters;
  size_t bodyBytes = secret.degree * sizeof(Torus);
  size_t matrixBytes = gadget.rows(secret.rank) * bodyBytes;
  size_t start = seeded.bodies.size();
  seeded.bodies.resize(start + count * matrixBytes);
  auto encryptMatrix = [&](size_t matrix, Encryptor &encryptor, auto &masks, auto &noise) {
    SecretVector<Torus> polynomial(secret.degree);
    uint8_t *out = &seeded.bodies[start + matrix * matrixBytes];
    for (int part = 0; part <= secret.rank; ++part) {
      Gadget partGadget = part < secret.rank ? gadget.mask : gadget.body;
      if (partGadget.levels != 0)
        message(polynomial, matrix, part);
      for (int level = 0; level < partGadget.levels; ++level, out += bodyBytes)
        std::memcpy(
            out, encryptor.encrypt(polynomial, partGadget.weight(level), masks, noise, grid).data(),
            bodyBytes);
    }
  };
  forEachStream(count, seeded.seed, key, entropy, encryptMatrix, firstStream);
}

void automorphismMessage(std::span<Torus> out, size_t power, int part, const SecretKey &key) {
  size_t degree = out.size();
  for (size_t j = 0; j < degree; ++j) {
    Torus sign = j * power & degree ? 1 : -1;
    out[j * power % degree] = sign * key[part * degree + j];
  }
}

void ggswMessage(std::span<Torus> out, Torus value, int part, const SecretKey &key) {
  if (part == key.parameters.rank) {
    std::ranges::fill(out, 0);
    out[0] = value;
    return;
  }
  for (size_t j = 0; j < out.size(); ++j)
    out[j] = -value * key[part * out.size() + j];
}

SeededKey encryptGgsws(std::span<const uint8_t> bits, GlweGadget gadget, const SecretKey &key,
                       Entropy &entropy, Grid grid) {
  auto message = [&](std::span<Torus> out, size_t index, int part) {
    ggswMessage(out, bits[index], part, key);
  };
  return encryptMatrices(bits.size(), gadget, message, key, entropy, grid);
}

SeededCiphertexts encryptPolynomials(std::span<const Torus> phases, const SecretKey &key,
                                     Entropy &entropy) {
  size_t degree = key.parameters.degree;
  assert(phases.size() % degree == 0);
  SeededCiphertexts seeded{entropy.nextSeed(), std::vector<Torus>(phases.size())};
  auto encryptOne = [&](size_t index, Encryptor &encryptor, auto &masks, auto &noise) {
    std::ranges::copy(encryptor.encrypt(phases.subspan(index * degree, degree), 1, masks, noise),
                      &seeded.bodies[index * degree]);
  };
  forEachStream(phases.size() / degree, seeded.seed, key, entropy, encryptOne);
  return seeded;
}

void prepareMatrix(std::byte *out, RandomStream masks, const uint8_t *bodies, GlweGadget gadget,
                   const Ring &ring, RingScratch &scratch) {
  size_t maskWords = ring.glweWords() - ring.degree, bodyBytes = ring.degree * sizeof(Torus);
  std::vector<Torus> glwe(ring.glweWords());
  for (int row = 0; row < gadget.rows(ring.rank); ++row) {
    masks.fill(std::span(glwe).first(maskWords));
    std::memcpy(&glwe[maskWords], bodies + row * bodyBytes, bodyBytes);
    ring.prepareRow(out, gadget, row, glwe, scratch);
  }
}

PreparedMatrices prepareMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                                 std::shared_ptr<const Ring> ring, size_t firstStream) {
  size_t stride = ring->matrixBytes(gadget);
  size_t bodyBytes = sizeof(Torus) * gadget.rows(ring->rank) * ring->degree;
  assert(seeded.bodies.size() == count * bodyBytes);
  Buffer memory(count * stride);
  std::vector<std::optional<RingScratch>> scratch(threadCount());
  parallelFor(count, [&](size_t matrix, int worker) {
    if (!scratch[worker])
      scratch[worker] = ring->makeScratch(gadget);
    prepareMatrix(memory.data() + matrix * stride, {seeded.seed, firstStream + matrix},
                  &seeded.bodies[matrix * bodyBytes], gadget, *ring, *scratch[worker]);
  });
  return {std::move(ring), gadget, count, stride, std::move(memory)};
}

void expandMatrix(std::span<Torus> out, RandomStream masks, const uint8_t *bodies,
                  const SecretParameters &secret, Grid grid) {
  size_t maskWords = secret.dimension(), bodyBytes = secret.degree * sizeof(Torus);
  for (; !out.empty(); out = out.subspan(glweWords(secret)), bodies += bodyBytes) {
    masks.fill(out.first(maskWords));
    snap(out.first(maskWords), grid);
    std::memcpy(&out[maskWords], bodies, bodyBytes);
  }
}

Buffer expandMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                      const SecretParameters &secret, Grid grid) {
  size_t rows = gadget.rows(secret.rank), words = rows * glweWords(secret);
  size_t bodyBytes = rows * secret.degree * sizeof(Torus);
  assert(seeded.bodies.size() == count * bodyBytes);
  Buffer memory(count * words * sizeof(Torus));
  parallelFor(count, [&](size_t matrix, int) {
    expandMatrix({memory.data<Torus>() + matrix * words, words}, RandomStream(seeded.seed, matrix),
                 &seeded.bodies[matrix * bodyBytes], secret, grid);
  });
  return memory;
}

std::vector<Torus> expandRow(const SeededKey &seeded, const SecretParameters &secret, int row,
                             Grid grid) {
  std::vector<Torus> rows((row + 1) * glweWords(secret));
  expandMatrix(rows, RandomStream(seeded.seed, 0), seeded.bodies.data(), secret, grid);
  return {rows.end() - ptrdiff_t(glweWords(secret)), rows.end()};
}

void glwePhase(std::span<Torus> out, GlweView ciphertext, const SecretKey &key) {
  size_t maskWords = key.coefficients.size();
  assert(out.size() == size_t(key.parameters.degree) &&
         ciphertext.size() == maskWords + out.size());
  std::ranges::fill(out, 0);
  SecretProduct(key.coefficients, key.parameters.degree).addTo(out, ciphertext.first(maskWords));
  for (size_t j = 0; j < out.size(); ++j)
    out[j] = ciphertext[maskWords + j] - out[j];
}

} // namespace lutc
