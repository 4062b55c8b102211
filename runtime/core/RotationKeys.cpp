#include "runtime/core/RotationKeys.h"

#include "runtime/base/Parallel.h"
#include "runtime/core/Glwe.h"
#include "runtime/core/WideKey.h"
#include "runtime/model/KeySize.h"
#include "runtime/ring/Polynomial.h"

#include <algorithm>
#include <mutex>

namespace lutc {

/// So much of a key stays in the second-level cache, and is worth waking a thread for.
constexpr size_t pieceBytes = 256 << 10;

/// A ternary coefficient gives two bits: whether it is 1, and whether it is -1.
static SecretVector<uint8_t> bitsOf(const SecretKey &from, const RotationParameters &rotation) {
  SecretVector<uint8_t> bits;
  bits.reserve(rotation.matrices(from.parameters.dimension()));
  for (uint8_t coefficient : from.coefficients) {
    uint8_t isNegative = coefficient >> 7;
    bits.push_back((coefficient & 1) ^ isNegative);
    if (rotation.kind == RotationKind::GinxTernary)
      bits.push_back(isNegative);
  }
  return bits;
}

/// Past the end of the secret its bits count as 0.
static SecretVector<uint8_t> patternsOf(const SecretKey &from, const RotationParameters &rotation) {
  SecretVector<uint8_t> matches(rotation.matrices(from.parameters.dimension()), 1);
  for (size_t index = 0; index < matches.size(); ++index)
    for (int bit = 0; bit < rotation.window; ++bit) {
      size_t place = (index >> rotation.window) * rotation.window + bit;
      matches[index] &=
          ~((place < from.coefficients.size() ? from.coefficients[place] : 0) ^ index >> bit);
    }
  return matches;
}

/// Shifts by each bit of the exponent in turn, so that no branch or address depends on it.
static void multiplyBySecretMonomial(std::span<Torus> polynomial, uint32_t exponent) {
  SecretVector<Torus> shifted(polynomial.size());
  for (int bit = 0; size_t{1} << bit <= polynomial.size(); ++bit) {
    multiplyByMonomial(shifted, polynomial, polynomial.size(), size_t{1} << bit);
    Torus isSet = -Torus(exponent >> bit & 1);
    for (size_t j = 0; j < polynomial.size(); ++j)
      polynomial[j] ^= isSet & (polynomial[j] ^ shifted[j]);
  }
}

unsigned automorphismPower(const RotationParameters &rotation, int index, int degree) {
  unsigned power = 1;
  for (int i = 0; i <= index; ++i)
    power *= automorphismGenerator;
  return (index < rotation.window ? power : -1) & (2 * degree - 1);
}

std::vector<uint32_t> walkTimes(int degree) {
  uint32_t half = degree / 2, mask = 2 * degree - 1;
  std::vector<uint32_t> times(degree);
  for (uint32_t log = 0, power = 1; log < half; ++log, power *= automorphismGenerator) {
    times[(-power & mask) / 2] = half - log;
    times[(power & mask) / 2] = 2 * half - log;
  }
  return times;
}

static SeededKey generateAutomorphismKey(const SecretKey &from, const SecretKey &to,
                                         const RotationParameters &rotation, Entropy &entropy) {
  SecretVector<uint32_t> exponents(from.coefficients.size() + 1);
  for (size_t i = 0; i < from.coefficients.size(); ++i)
    exponents.back() -= exponents[i] = from[i];
  auto monomial = [&](std::span<Torus> out, size_t index, int part) {
    ggswMessage(out, 1, part, to);
    multiplyBySecretMonomial(out, exponents[index]);
  };
  auto image = [&](std::span<Torus> out, size_t index, int part) {
    automorphismMessage(out, automorphismPower(rotation, int(index), to.parameters.degree), part,
                        to);
  };
  Grid grid(rotation.backend, to.parameters);
  SeededKey seeded = encryptMatrices(exponents.size(), {rotation.mask, rotation.body}, monomial, to,
                                     entropy, grid);
  appendMatrices(seeded, exponents.size(), rotation.automorphismKeys(), {.mask = rotation.mask},
                 image, to, entropy, grid);
  return seeded;
}

SeededKey generateRotationKey(const SecretKey &from, const SecretKey &to,
                              const RotationParameters &rotation, Entropy &entropy) {
  if (rotation.usesAutomorphisms())
    return generateAutomorphismKey(from, to, rotation, entropy);
  SecretVector<uint8_t> bits =
      rotation.isGinx() ? bitsOf(from, rotation) : patternsOf(from, rotation);
  return rotation.hasLargeModulus() ? encryptWideGgsws(bits, rotation, to, entropy)
                                    : encryptGgsws(bits, {rotation.mask, rotation.body}, to,
                                                   entropy, {rotation.backend, to.parameters});
}

// The top body row encrypts an integer over B, so B times it encrypts zero.
std::vector<Torus> rotationZero(const SeededKey &seeded, const SecretParameters &to,
                                const RotationParameters &rotation) {
  int row = to.rank * rotation.mask.levels, shift = rotation.body.baseLog;
  std::vector<Torus> zero(glweWords(to));
  if (!rotation.hasLargeModulus()) {
    std::ranges::transform(expandRow(seeded, to, row, {rotation.backend, to}), zero.begin(),
                           [=](Torus word) { return word << shift; });
    return zero;
  }
  WideRows rows(seeded, 0, to, rotation);
  for (int i = 0; i < row; ++i)
    rows.next();
  GlweView words = rows.next();
  for (size_t j = 0; j < zero.size(); ++j) {
    // Ties go to even, since the lower word may have only a few bits.
    Torus low = words[zero.size() + j], cut = words[j] << shift | low >> (64 - shift);
    zero[j] = cut + ((low << shift | (cut & 1)) > Torus{1} << 63);
  }
  return zero;
}

/// Calls `body(matrix, its bodies, worker)` in parallel, for the next `count` matrices of a source.
static void forEachMatrix(KeySource &source, size_t count, size_t bodyBytes,
                          const std::function<void(size_t, const uint8_t *, int)> &body) {
  size_t each = std::max<size_t>(pieceBytes / bodyBytes, 1), next = 0;
  std::vector<std::vector<uint8_t>> pieces(threadCount());
  std::mutex reading;
  parallelFor((count + each - 1) / each, [&](size_t, int worker) {
    std::vector<uint8_t> &piece = pieces[worker];
    std::unique_lock lock(reading);
    size_t first = next, last = next = std::min(first + each, count);
    piece.resize((last - first) * bodyBytes);
    source.read(piece);
    lock.unlock();
    for (size_t matrix = first; matrix < last; ++matrix)
      body(matrix, &piece[(matrix - first) * bodyBytes], worker);
  });
}

RotationKey prepareRotationKey(KeySource &source, const KeyPlace &place,
                               const SecretParameters &from, const SecretParameters &to,
                               const RotationParameters &rotation) {
  Seed seed = source.open(place);
  GlweGadget gadget{rotation.mask, rotation.body};
  auto ring = makeRing(rotation.backend, rotation.encryptedUnder(to), rotation.limbs);
  size_t count = rotation.matrices(from.dimension()), rows = gadget.rows(to.rank);
  size_t bodyBytes = rows * to.degree * (sizeof(Torus) + extraBytes(rotation));
  size_t words = rows * glweWords(to), stride = ring->matrixBytes(gadget);
  bool staysPlain = rotation.kind == RotationKind::Unfolded;
  size_t kept = staysPlain ? 0 : count;
  RotationKey key{.from = from,
                  .to = to,
                  .parameters = rotation,
                  .ggsws = {ring, gadget, kept, stride, Buffer(kept * stride)},
                  .patterns = Buffer(staysPlain * count * words * sizeof(Torus))};

  std::vector<RingScratch> scratch(threadCount());
  forEachMatrix(source, count, bodyBytes, [&](size_t matrix, const uint8_t *bodies, int worker) {
    if (matrix == 0)
      key.zero = rotationZero({seed, {bodies, bodies + bodyBytes}}, to, rotation);
    if (staysPlain)
      return expandMatrix({key.patterns.data<Torus>() + matrix * words, words}, {seed, matrix},
                          bodies, to, {rotation.backend, to});
    if (scratch[worker].memory.size() == 0)
      scratch[worker] = ring->makeScratch(gadget);
    std::byte *out = key.ggsws.memory.data() + matrix * stride;
    if (!rotation.hasLargeModulus())
      return prepareMatrix(out, {seed, matrix}, bodies, gadget, *ring, scratch[worker]);
    WideRows wide({seed, matrix}, bodies, to, rotation);
    for (size_t row = 0; row < rows; ++row)
      ring->prepareRow(out, gadget, int(row), wide.next(), scratch[worker]);
  });
  SeededKey rest{seed, std::vector<uint8_t>(place.bodyBytes - count * bodyBytes)};
  source.read(rest.bodies);
  source.close();
  if (rotation.usesAutomorphisms())
    key.automorphisms =
        prepareMatrices(rest, rotation.automorphismKeys(), {.mask = rotation.mask}, ring, count);
  return key;
}

} // namespace lutc
