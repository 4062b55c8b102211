// `ntt16`: the way between words and residues, and each operation as one gadget product.
#include "runtime/ring/NttRing.h"

#include "runtime/ring/NttKernel.h"

#include <algorithm>
#include <cassert>

namespace lutc {
namespace {

using Wide = unsigned __int128;

class NttRing final : public Ring {
public:
  NttRing(int degree, int rank, int primes)
      : Ring(degree, rank), shape{primes, degree / nttLength, rank}, modulus(nttModulus(primes)) {
    assert(degree >= nttLength && primes >= minNttPrimes && primes <= int(nttPrimes.size()));
    for (int i = 0; i < primes; ++i) {
      const NttPrime &p = nttPrime(i);
      int64_t others = p.inverseOf(int64_t(modulus / p.prime % p.prime));
      for (size_t j = 0; j < maxPieces; ++j)
        pieceFactors[i][j] = p.factor(-others * p.power(p.inverseOf(65536), maxPieces - j));
      Wide share = (Wide(1) << 96) / p.prime;
      shares[i] = {Torus(share >> 32), uint32_t(share)};
    }
  }

  Accumulator makeAccumulator() const override { return {Buffer(accumulatorBytes())}; }

  RingScratch makeScratch(GlweGadget gadget) const override {
    return {Buffer(accumulatorBytes() + NttKernel::workSize(shape, gadget) * sizeof(int16_t))};
  }

  size_t matrixBytes(GlweGadget gadget) const override {
    return gadget.rows(rank) * glweWords() * shape.primes * sizeof(int16_t);
  }

  void prepareRow(std::byte *matrix, GlweGadget gadget, int row, GlweView in,
                  RingScratch &scratch) const override {
    if (in.size() > glweWords())
      toResidues<Wide>(spare(scratch),
                       [&](size_t i) { return Wide(in[i]) << 64 | in[glweWords() + i]; });
    else
      toResidues<Torus>(spare(scratch), [&](size_t i) { return in[i]; });
    kernel.prepare(shape, reinterpret_cast<int16_t *>(matrix), gadget.rows(rank), row,
                   spare(scratch));
  }

  void load(Accumulator &out, GlweView in) const override {
    toResidues<Torus>(planesOf(out), [&](size_t i) { return in[i]; });
  }

  void store(GlweRef out, const Accumulator &in) const override {
    const NttPlane *plane = planesOf(in);
    forEachComponent([&](size_t first) {
      std::array<Torus, nttLength> high{};
      std::array<int64_t, nttLength> low{};
      for (int prime = 0; prime < shape.primes; ++prime, ++plane)
        for (size_t j = 0; j < nttLength; ++j) {
          high[j] += plane->values[j] * shares[prime].first;
          low[j] += plane->values[j] * shares[prime].second;
        }
      for (size_t j = 0; j < nttLength; ++j)
        out[first + j * shape.components] = high[j] + ((low[j] + (int64_t{1} << 31)) >> 32);
    });
  }

  void turn(Accumulator &out, const Accumulator &in, unsigned exponent) const override {
    const NttPlane *from = planesOf(in);
    unsigned w = shape.components;
    for (size_t start = 0; start < shape.planes(); start += shape.planesPerPolynomial())
      for (unsigned first = exponent; first < exponent + w; ++first)
        for (int prime = 0; prime < shape.primes; ++prime, ++from) {
          NttPlane &image = planesOf(out)[start + size_t(first % w) * shape.primes + prime];
          for (unsigned j = 0, to = first / w; j < nttLength; ++j, ++to)
            image.values[to % nttLength] =
                int16_t(to & nttLength ? -from->values[j] : from->values[j]);
        }
  }

  void cmux(Accumulator &accumulator, PreparedMatrix bit, unsigned exponent, RingScratch &scratch,
            std::span<const std::byte> upcoming) const override {
    NttPlane *planes = planesOf(accumulator);
    kernel.multiplyAdd(shape, {planes, planes, exponent, bit, work(scratch), upcoming});
  }

  void choose(Accumulator &out, PreparedMatrix bit, const Accumulator &low, const Accumulator &high,
              Salt salt, RingScratch &scratch, std::span<const std::byte>) const override {
    kernel.difference(shape, spare(scratch), planesOf(high), planesOf(low), planesOf(salt.zero),
                      salt.factor);
    if (&out != &low)
      std::copy_n(planesOf(low), shape.planes(), planesOf(out));
    kernel.multiplyAdd(shape, {planesOf(out), spare(scratch), std::nullopt, bit, work(scratch)});
  }

  void externalProduct(Accumulator &accumulator, PreparedMatrix factor,
                       RingScratch &scratch) const override {
    moveToSpare(accumulator, scratch);
    kernel.multiplyAdd(
        shape, {planesOf(accumulator), spare(scratch), std::nullopt, factor, work(scratch)});
  }

  /// The masks are permuted as the spectra of their digits. The body is never transformed.
  void automorphism(Accumulator &accumulator, unsigned power, PreparedMatrix key,
                    RingScratch &scratch) const override {
    moveToSpare(accumulator, scratch);
    size_t body = rank * shape.planesPerPolynomial();
    const NttPlane *from = spare(scratch) + body;
    unsigned w = shape.components;
    for (unsigned component = 0; component < w; ++component)
      for (int prime = 0; prime < shape.primes; ++prime, ++from) {
        NttPlane &image =
            planesOf(accumulator)[body + size_t(component * power % w) * shape.primes + prime];
        for (unsigned j = 0, to = component * power / w; j < nttLength; ++j, to += power)
          image.values[to % nttLength] =
              int16_t(to & nttLength ? -from->values[j] : from->values[j]);
      }
    kernel.multiplyAdd(
        shape,
        {planesOf(accumulator), spare(scratch), std::nullopt, key, work(scratch), {}, power});
  }

private:
  static constexpr size_t maxPieces = sizeof(Wide) / sizeof(int16_t);

  size_t accumulatorBytes() const { return shape.planes() * sizeof(NttPlane); }
  static NttPlane *planesOf(Accumulator &accumulator) {
    return accumulator.memory.data<NttPlane>();
  }
  static const NttPlane *planesOf(const Accumulator &accumulator) {
    return accumulator.memory.data<NttPlane>();
  }
  /// Scratch memory is a spare accumulator followed by the work area.
  static NttPlane *spare(RingScratch &scratch) { return scratch.memory.data<NttPlane>(); }
  int16_t *work(RingScratch &scratch) const {
    return reinterpret_cast<int16_t *>(spare(scratch) + shape.planes());
  }

  void moveToSpare(Accumulator &accumulator, RingScratch &scratch) const {
    std::copy_n(planesOf(accumulator), shape.planes(), spare(scratch));
    std::fill_n(accumulator.memory.data(), accumulatorBytes(), std::byte());
  }

  /// Gives `visit` the position of each component's first word, in the order of the planes.
  void forEachComponent(auto visit) const {
    for (size_t start = 0; start < glweWords(); start += degree)
      for (int component = 0; component < shape.components; ++component)
        visit(start + component);
  }

  /// For a word x of b bits, xQ is 2^b times the nearest integer plus a signed excess. Every prime
  /// divides xQ, so that integer's residues follow from the excess alone.
  template <class Word>
  void toResidues(NttPlane *plane, auto wordAt) const {
    constexpr size_t pieces = sizeof(Word) / sizeof(int16_t);
    // Adding this and taking it from each piece again makes the pieces signed.
    constexpr Word halves = ~Word{0} / 0xffff * 0x8000;
    alignas(NttPlane) std::array<int16_t, pieces * nttLength> terms;
    forEachComponent([&](size_t first) {
      for (size_t j = 0; j < nttLength; ++j) {
        Word excess = (wordAt(first + j * shape.components) * Word(modulus) + halves) ^ halves;
        for (size_t piece = 0; piece < pieces; ++piece)
          terms[piece * nttLength + j] = int16_t(excess >> 16 * piece);
      }
      for (int prime = 0; prime < shape.primes; ++prime, ++plane)
        kernel.combine(plane->values.data(), nttPrime(prime), terms.data(),
                       std::span(pieceFactors[prime]).last(pieces));
    });
  }

  NttShape shape;
  Wide modulus;
  NttKernel kernel = NttKernel::select();
  /// For each prime, what each piece of an excess adds to the residue.
  std::array<std::array<NttFactor, maxPieces>, nttPrimes.size()> pieceFactors{};
  /// For each prime, 1/p as a word and the next 32 bits.
  std::array<std::pair<Torus, int64_t>, nttPrimes.size()> shares{};
};

} // namespace

std::shared_ptr<const Ring> makeNttRing(int degree, int rank, int primes) {
  return std::make_shared<NttRing>(degree, rank, primes);
}

} // namespace lutc
