// The host expands each key's masks from their seed, and the GPU transforms them.
#include "runtime/gpu/GpuKeys.h"

#include "runtime/base/Parallel.h"
#include "runtime/core/Glwe.h"
#include "runtime/core/KeySource.h"
#include "runtime/core/RotationKeys.h"
#include "runtime/core/WideKey.h"
#include "runtime/gpu/Runner.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Noise.h"

#include <numbers>

namespace lutc::gpu {
namespace {

/// A key goes to the device in pieces of about this size.
constexpr size_t pieceWords = size_t(2) << 20;

int log2Of(int powerOfTwo) { return std::countr_zero(unsigned(powerOfTwo)); }

Digits digitsOf(Gadget gadget) { return {gadget.baseLog, gadget.levels}; }

/// Residue r of a pass is modulo X^m - exp(2 pi i a), where a is 1/4 plus r with its octal digits
/// reversed, over the count of residues.
std::vector<Complex> twiddleTable(int degreeLog) {
  std::vector<Complex> table(size_t{1} << (degreeLog - 1));
  for (int index = 0; index < passCount(degreeLog); ++index) {
    Pass pass(degreeLog, index);
    for (unsigned residue = 0; residue < pass.residues; ++residue) {
      unsigned reversed = 0;
      for (int digit = 0; digit < index; ++digit)
        reversed = reversed * 8 + (residue >> 3 * digit) % 8;
      long double angle = 2 * std::numbers::pi_v<long double> * (reversed + 0.25L) / pass.residues;
      for (int power = 1; power < pass.radix(); ++power)
        table[pass.twiddleIndex(residue, power)] = {double(std::cos(angle * power / pass.radix())),
                                                    double(std::sin(angle * power / pass.radix()))};
    }
  }
  return table;
}

class Loader {
public:
  explicit Loader(std::vector<Allocation> &memory) : memory(memory) {}

  GpuKeySwitchKey load(const SeededKey &seeded, const SecretParameters &from,
                       const SecretParameters &to, const KeySwitchParameters &key) {
    auto [words, rowBytes] = expandKeySwitchRows(seeded, from, to, key);
    size_t levelStride = rowsPerDigit(key.gadget, key.kind) * rowBytes;
    RowsShape rows{.key = keep<std::byte>(words) + rowBytes,
                   .wordStride = key.gadget.levels * levelStride,
                   .levelStride = levelStride,
                   .rowStride = rowBytes,
                   .inputWords = uint32_t(from.dimension() / to.degree),
                   .columns = uint32_t(glweWords(to)),
                   .digits = digitsOf(key.gadget),
                   .isCentred = from.distribution == Distribution::Binary};
    bool isNarrow = to.log2Modulus == 16;
    return {from,
            to,
            key.kind == KeySwitchKind::Lookup ? (isNarrow ? Kernel::PickRows16 : Kernel::PickRows32)
                                              : (isNarrow ? Kernel::AddRows16 : Kernel::AddRows32),
            {.rows = rows}};
  }

  GpuRotationKey load(const SeededKey &seeded, const SecretParameters &from,
                      const SecretParameters &to, const RotationParameters &key) {
    GlweGadget gadget{key.mask, key.body};
    RingShape ring = ringOf(key.backend, key.encryptedUnder(to), gadget, key.limbs);
    GpuRotationKey loaded{Kernel::TurnByCmuxes, {.ring = ring}};
    if (key.monomial.levels > 0)
      loaded.monomial.ring = ringOf(key.backend, to, {key.monomial, key.monomial});
    RotationShape &shape = loaded.turning.rotation;
    shape = {.dimension = from.dimension(),
             .isBinary = from.distribution == Distribution::Binary,
             .turnsBothWays = key.kind == RotationKind::GinxTernary,
             .maskStep = key.maskStep(),
             .window = key.window,
             .zero = keep<Word>(rotationZero(seeded, to, key))};
    size_t count = key.matrices(from.dimension());
    if (key.isUnfolded()) {
      loaded.kernel = Kernel::TurnUnfolded;
      shape.kind = RotationShape::Kind::Unfolded;
      shape.patterns = keep<Word>(expandMatrices(seeded, count, gadget, to, {key.backend, to}));
    } else if (key.hasLargeModulus()) {
      ring.isWide = true;
      shape.ggsws = transform(ring, count, [&](std::span<Word> out, size_t matrix) {
        WideRows rows(seeded, matrix, to, key);
        for (auto next = out.begin(); next != out.end();)
          next = std::ranges::copy(rows.next(), next).out;
      });
    } else {
      shape.ggsws = matricesOf(seeded, count, ring, key.backend, to).start;
    }
    if (key.usesAutomorphisms()) {
      loaded.kernel = Kernel::TurnByAutomorphisms;
      shape.kind = key.kind == RotationKind::Automorphism
                       ? RotationShape::Kind::Automorphisms
                       : RotationShape::Kind::SparseAutomorphisms;
      ring.body = {};
      shape.automorphisms =
          matricesOf(seeded, key.automorphismKeys(), ring, key.backend, to, count).start;
      std::vector<uint32_t> times = walkTimes(to.degree);
      for (int index = 0; index < key.automorphismKeys(); ++index)
        times.push_back(inverseOf(automorphismPower(key, index, to.degree)));
      shape.times = keep<uint32_t>(times);
    }
    return loaded;
  }

  GpuPackingKey load(const SeededKey &seeded, const SecretParameters &secret,
                     const PackingParameters &key) {
    if (key.kind == PackingKind::Trace)
      return {secret, key.kind, traceOf(seeded, secret, key.backend, key.gadget, key.limbs)};
    Buffer rows = expandMatrices(seeded, secret.degree, {.mask = key.gadget}, secret);
    return {secret, key.kind, {}, {.rows = glweRows(keep<std::byte>(rows), secret, key.gadget)}};
  }

  GpuGgswKey load(const SeededKey &conversion, const SeededKey &schemeSwitch, const SeededKey &zero,
                  const SecretParameters &secret, const GgswParameters &key) {
    GpuGgswKey loaded{secret,
                      key.kind,
                      {.ring = ringOf(key.backend, secret, {key.gadget, key.gadget})},
                      addressOf(keep<Word>(expandRow(zero, secret, 0, {key.backend, secret})))};
    if (key.hasTrace()) {
      loaded.trace = traceOf(conversion, secret, key.backend, key.conversion, key.limbs);
      loaded.schemeSwitch =
          matricesOf(schemeSwitch, secret.rank,
                     ringOf(key.backend, secret, {.mask = key.schemeSwitch}), key.backend, secret);
      loaded.factor.ring = ringOf(key.backend, secret, {.body = key.gadget}, key.limbs);
    } else if (key.kind == GgswKind::KeySwitch) {
      int parts = secret.rank + 1;
      RowsShape rows = glweRows(keep<std::byte>(expandMatrices(conversion, lweWords(secret) * parts,
                                                               {.body = key.conversion}, secret)),
                                secret, key.conversion);
      size_t partStride = std::exchange(rows.wordStride, rows.wordStride * parts);
      for (int part = 0; part < parts; ++part, rows.key += partStride) {
        loaded.maskRows.push_back({.rows = rows});
        RowsShape &body = loaded.bodyRows.emplace_back(loaded.maskRows.back()).rows;
        body.key += std::exchange(body.inputWords, 1) * body.wordStride;
        body.isCentred = false;
      }
    }
    return loaded;
  }

private:
  template <class T>
  const T *keep(const auto &host) {
    auto bytes = std::as_bytes(std::span(host.data(), host.size()));
    Allocation &kept = memory.emplace_back(bytes.size(), Side::Device, "the evaluation key");
    kept.upload(bytes);
    return kept.data<T>();
  }

  static RowsShape glweRows(const std::byte *key, const SecretParameters &secret, Gadget gadget) {
    size_t rowBytes = glweWords(secret) * sizeof(Word);
    return {.key = key,
            .wordStride = gadget.levels * rowBytes,
            .levelStride = rowBytes,
            .inputWords = uint32_t(secret.dimension()),
            .columns = uint32_t(glweWords(secret)),
            .digits = digitsOf(gadget),
            .isCentred = true};
  }

  RingShape ringOf(RingBackend backend, const SecretParameters &secret, GlweGadget gadget,
                   Limbs limbs = {}) {
    if (backend != RingBackend::Fft)
      limbs = limbsInPlaceOf(backend, secret, gadget.mask, gadget.body);
    int degreeLog = log2Of(secret.degree);
    const Complex *&table = twiddles[degreeLog];
    if (!table)
      table = keep<Complex>(twiddleTable(degreeLog));
    return {degreeLog,
            secret.rank + 1,
            limbs.count,
            limbs.upperBits,
            digitsOf(gadget.mask),
            digitsOf(gadget.body),
            false,
            table};
  }

  /// `expand(out, matrix)` writes the words of a matrix's rows.
  const Complex *transform(const RingShape &ring, size_t count,
                           const std::function<void(std::span<Word>, size_t)> &expand) {
    KeyShape shape{.ring = ring};
    const Complex *start = memory
                               .emplace_back(count * matrixWords(shape) * sizeof(Word),
                                             Side::Device, "the evaluation key")
                               .data<Complex>();
    size_t rowWords = size_t(ring.words()) << ring.isWide, words = ring.rows() * rowWords;
    size_t each = std::max<size_t>(1, pieceWords / words);
    for (size_t first = 0; first < count; first += each) {
      size_t size = std::min(each, count - first);
      piece.resize(size * words);
      parallelFor(size, [&](size_t i, int) {
        expand(std::span(piece).subspan(i * words, words), first + i);
      });
      Recorder recorder;
      Address in = recorder.constant(piece);
      for (size_t row = 0; row < size * ring.rows(); ++row)
        recorder.prepareRow(shape, addressOf(start), first * ring.rows() + row,
                            in + row * rowWords);
      runner.runOnce(std::move(recorder).finish());
    }
    return start;
  }

  /// With a first stream, it takes the key's last matrices, as `appendMatrices` added them.
  Matrices matricesOf(const SeededKey &seeded, size_t count, const RingShape &ring,
                      RingBackend backend, const SecretParameters &secret, size_t firstStream = 0) {
    size_t bodyBytes = size_t(ring.rows()) * secret.degree * sizeof(Word);
    const uint8_t *bodies =
        &seeded.bodies[firstStream > 0 ? seeded.bodies.size() - count * bodyBytes : 0];
    Grid grid(backend, secret);
    return {{.ring = ring}, transform(ring, count, [&](std::span<Word> out, size_t matrix) {
              expandMatrix(out, RandomStream(seeded.seed, firstStream + matrix),
                           bodies + matrix * bodyBytes, secret, grid);
            })};
  }

  Matrices traceOf(const SeededKey &seeded, const SecretParameters &secret, RingBackend backend,
                   Gadget gadget, Limbs limbs) {
    return matricesOf(seeded, log2Of(secret.degree),
                      ringOf(backend, secret, {.mask = gadget}, limbs), backend, secret);
  }

  std::vector<Allocation> &memory;
  std::map<int, const Complex *> twiddles;
  std::vector<Word> piece;
  Runner runner;
};

} // namespace

GpuKeys::GpuKeys(const SeededKeys &seeded) : LoadedKeys(seeded.parameters) {
  validateSeededKeys(seeded);
  Loader loader(memory);
  const std::vector<SecretParameters> &secrets = parameters.secrets;
  for (size_t i = 0; const KeySwitchParameters &key : parameters.keySwitches)
    keySwitches.push_back(
        loader.load(seeded.keySwitches[i++], secrets[key.from], secrets[key.to], key));
  for (size_t i = 0; const RotationParameters &key : parameters.rotations)
    rotations.push_back(
        loader.load(seeded.rotations[i++], secrets[key.from], secrets[key.to], key));
  for (size_t i = 0; const PackingParameters &key : parameters.packings)
    packings.push_back(loader.load(seeded.packings[i++], secrets[key.secret], key));
  for (size_t i = 0; i < parameters.ggsws.size(); ++i)
    ggsws.push_back(loader.load(seeded.conversions[i], seeded.schemeSwitches[i], seeded.zeros[i],
                                secrets[parameters.ggsws[i].secret], parameters.ggsws[i]));
}

} // namespace lutc::gpu
