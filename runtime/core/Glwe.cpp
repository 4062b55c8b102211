#include "runtime/core/Glwe.h"

#include "runtime/base/Parallel.h"
#include "runtime/ring/BinaryProduct.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace lutc {

SeededKey encryptMatrices(size_t count, GlweGadget gadget, const MatrixMessage &message,
                          const SecretKey &key, Entropy &entropy) {
  const SecretParameters &secret = key.parameters;
  size_t bodyBytes = secret.degree * sizeof(Torus);
  size_t matrixBytes = gadget.rows(secret.rank) * bodyBytes;
  SeededKey seeded{entropy.nextSeed(), std::vector<uint8_t>(count * matrixBytes)};
  SecretSeed noiseSeed(entropy);
  std::vector<std::optional<BinaryProduct>> products(threadCount());

  parallelFor(count, [&](size_t matrix, int worker) {
    if (!products[worker])
      products[worker].emplace(key.coefficients, secret.degree);
    RandomStream maskStream(seeded.seed, matrix), noiseStream(noiseSeed.bytes, matrix);
    std::vector<Torus> masks(secret.dimension());
    SecretVector<Torus> polynomial(secret.degree), body(secret.degree);
    uint8_t *out = &seeded.bodies[matrix * matrixBytes];

    for (int part = 0; part <= secret.rank; ++part) {
      Gadget partGadget = part < secret.rank ? gadget.mask : gadget.body;
      if (partGadget.levels != 0)
        message(polynomial, matrix, part);
      for (int level = 1; level <= partGadget.levels; ++level, out += bodyBytes) {
        maskStream.fill<Torus>(masks);
        noiseStream.fillGaussian(body, secret.log2Sigma + 64);
        products[worker]->addTo(body, masks);
        for (size_t j = 0; j < body.size(); ++j)
          body[j] += polynomial[j] << (64 - level * partGadget.baseLog);
        std::memcpy(out, body.data(), bodyBytes);
      }
    }
  });
  return seeded;
}

PreparedMatrices prepareMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                                 std::shared_ptr<const Ring> ring) {
  size_t stride = ring->matrixBytes(gadget), bodyBytes = ring->degree * sizeof(Torus);
  size_t maskWords = ring->glweWords() - ring->degree;
  int rows = gadget.rows(ring->rank);
  assert(seeded.bodies.size() == count * rows * bodyBytes);
  Buffer memory(count * stride);
  std::vector<std::optional<RingScratch>> scratch(threadCount());

  parallelFor(count, [&](size_t matrix, int worker) {
    if (!scratch[worker])
      scratch[worker] = ring->makeScratch(gadget);
    RandomStream masks(seeded.seed, matrix);
    std::vector<Torus> glwe(ring->glweWords());
    for (int row = 0; row < rows; ++row) {
      masks.fill(std::span(glwe).first(maskWords));
      std::memcpy(&glwe[maskWords], &seeded.bodies[(matrix * rows + row) * bodyBytes], bodyBytes);
      ring->prepareRow(memory.data() + matrix * stride, gadget, row, glwe, *scratch[worker]);
    }
  });
  return {std::move(ring), gadget, count, stride, std::move(memory)};
}

Buffer expandMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                      const SecretParameters &secret) {
  size_t maskWords = secret.dimension(), rowWords = maskWords + secret.degree;
  size_t rows = gadget.rows(secret.rank), bodyBytes = secret.degree * sizeof(Torus);
  assert(seeded.bodies.size() == count * rows * bodyBytes);
  Buffer memory(count * rows * rowWords * sizeof(Torus));

  parallelFor(count, [&](size_t matrix, int) {
    RandomStream masks(seeded.seed, matrix);
    for (size_t row = matrix * rows; row < (matrix + 1) * rows; ++row) {
      Torus *glwe = memory.data<Torus>() + row * rowWords;
      masks.fill(std::span(glwe, maskWords));
      std::memcpy(glwe + maskWords, &seeded.bodies[row * bodyBytes], bodyBytes);
    }
  });
  return memory;
}

std::vector<Torus> expandRow(const SeededKey &seeded, const SecretParameters &secret, int row) {
  size_t bodyBytes = secret.degree * sizeof(Torus);
  std::vector<Torus> glwe(secret.dimension() + secret.degree);
  RandomStream masks(seeded.seed, 0);
  for (int i = 0; i <= row; ++i)
    masks.fill(std::span(glwe).first(secret.dimension()));
  std::memcpy(&glwe[secret.dimension()], &seeded.bodies[row * bodyBytes], bodyBytes);
  return glwe;
}

void glwePhase(std::span<Torus> out, GlweView ciphertext, const SecretKey &key) {
  size_t maskWords = key.coefficients.size();
  assert(out.size() == size_t(key.parameters.degree) &&
         ciphertext.size() == maskWords + out.size());
  std::ranges::fill(out, 0);
  BinaryProduct(key.coefficients, key.parameters.degree).addTo(out, ciphertext.first(maskWords));
  for (size_t j = 0; j < out.size(); ++j)
    out[j] = ciphertext[maskWords + j] - out[j];
}

} // namespace lutc
