// Every gadget that a key may have, on every back end: the digits times their weights give the
// word.
#include "runtime/model/KeySize.h"
#include "runtime/model/Primes.h"
#include "tests/runtime/Crypto.h"

using namespace lutc;
using namespace lutc::test;

namespace {

/// `error` is what the arithmetic may add to half of the last weight, for a gadget.
void expectEveryGadget(const Ring &ring, auto error) {
  Entropy entropy = Entropy::insecureForTests(1);
  Accumulator accumulator = ring.makeAccumulator();
  for (int baseLog = 1; baseLog <= maxBaseLog; ++baseLog)
    for (int levels = 1; levels <= std::min(64 / baseLog, 16); ++levels) {
      Gadget gadget{baseLog, levels};
      GlweGadget bodyOnly{.body = gadget};
      RingScratch scratch = ring.makeScratch(bodyOnly);
      Buffer matrix(ring.matrixBytes(bodyOnly));
      Words in = randomWords(ring.glweWords(), entropy), out(in.size());
      std::span<Torus> body = std::span(in).last(ring.degree);
      for (int level = 0; level < levels; ++level) {
        out[ring.degree] = gadget.weight(level);
        ring.prepareRow(matrix.data(), bodyOnly, level, out, scratch);
        // Words at and beside the places where a digit changes.
        for (int i = 0; i < 6; ++i)
          body[6 * level + i] = (i < 3 ? Torus{1} << 63 : 0) +
                                gadget.weight(level) / 2 * (level > 0 || i >= 3) + i % 3 - 1;
      }
      ring.load(accumulator, in);
      ring.externalProduct(accumulator, {matrix.data(), bodyOnly}, scratch);
      ring.store(out, accumulator);
      EXPECT_LE(largestDistance(std::span(out).last(ring.degree), body),
                std::exp2(-baseLog * levels - 1) + error(gadget))
          << "2^" << baseLog << " x " << levels;
    }
}

TEST(Decomposition, RecomposesInDoubles) {
  auto error = [](Gadget) { return 0x1p-48; };
  forEachTarget([&](const char *) {
    expectEveryGadget(*makeRing(RingBackend::Fft, {1, 256}), error);
    expectEveryGadget(*makeRing(RingBackend::Fft, {1, 256}, {2, 14}), error);
  });
  lutc_register_fftw();
  expectEveryGadget(*makeRing(RingBackend::Fftw, {1, 256}), error);
}

TEST(Decomposition, RecomposesInResidues) {
  for (int primes = minNttPrimes; primes <= int(nttPrimes.size()); ++primes) {
    double log2Modulus = log2NttModulus(primes);
    // The last rounding may be a little off, and the word and each weight are rounded to 1/Q.
    auto error = [&](Gadget gadget) {
      return std::exp2(-gadget.baseLog * gadget.levels - 9) + 0x1p-64 +
             (1 + gadget.levels * std::exp2(gadget.baseLog - 1) * 1.01) *
                 std::exp2(-log2Modulus - 1);
    };
    forEachTarget([&](const char *) {
      expectEveryGadget(*makeRing(RingBackend::Ntt16, ringSecret(1, 512, 2 - log2Modulus)), error);
    });
  }
}

} // namespace
