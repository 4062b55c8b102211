// What shrinking adds to a result's digits, against the model.
#include "runtime/bootstrap/Forms.h"
#include "runtime/cpu/ResultStore.h"
#include "runtime/model/Shrinking.h"
#include "tests/runtime/noise/Comparison.h"

using namespace lutc;
using namespace lutc::test;

namespace {

struct Case {
  SecretParameters ring;
  size_t digits;
  int bits;
  /// No levels for a result that is not packed.
  Gadget trace;
  RingBackend backend = RingBackend::Fft;

  void expect() const {
    Encoding encoding{.digitBits = 1, .phaseBits = 2, .shrinking = {bits, trace.levels > 0}};
    Column column{"",
                  {.kind = Shape::Kind::Array, .length = digits, .members = {{.range = {0, 1}}}},
                  encoding};
    KeyParameters parameters{.secrets = {ring}};
    if (trace.levels > 0)
      parameters.packings = {{.backend = backend, .gadget = trace}};
    Entropy entropy = Entropy::insecureForTests(1);
    MeanSquare measured;
    for (int round = 0; round < keyCount; ++round) {
      KeySet keys(parameters, entropy);
      // Any words are a ciphertext of their own phase, with no noise.
      std::vector<Words> whole(256 / digits + 1);
      for (Words &row : whole)
        row = randomWords(digits * lweWords(ring), entropy);
      std::vector<Words> shrunk(whole.size());
      ResultStore store({&column, 1}, keys.prepared);
      store.begin(shrunk);
      for (size_t row = 0; row < whole.size(); ++row)
        for (size_t i = 0; i < digits; ++i)
          std::copy_n(&whole[row][i * lweWords(ring)], lweWords(ring), store.digit(row, i));
      store.finish();
      for (size_t row = 0; row < whole.size(); ++row) {
        SecretVector<Torus> before = phasesOf({.words = whole[row]}, keys[0]);
        SecretVector<Torus> after =
            phasesOf(storedValue(shrunk[row], digits, encoding, ring), keys[0]);
        ASSERT_EQ(after.size(), digits);
        for (size_t i = 0; i < digits; ++i)
          measured.add(after[i] - before[i]);
      }
    }
    expectRatio("shrinking " + std::to_string(digits) + " digits to " + std::to_string(bits) +
                    " bits, " + describe(ring) + " " + describe(trace),
                measured, shrinkingNoise(parameters, encoding));
  }
};

TEST(ShrinkingNoise, RoundingAlone) {
  Case{ringSecret(1, 1024, -40), 2, 13}.expect();
  Case{ringSecret(2, 256, -40), 1, 63}.expect();
}

TEST(ShrinkingNoise, PackingAndRounding) {
  // Rounding dominates, then the gadget's rounding, and then the key's noise.
  Case{ringSecret(1, 1024, -50), 11, 14, {17, 2}}.expect();
  Case{ringSecret(1, 2048, -50.1), 32, 40, {20, 1}}.expect();
  Case{ringSecret(2, 512, -30), 16, 40, {7, 4}, RingBackend::Ntt16}.expect();
}

TEST(ShrinkingNoise, MoreDigitsThanCoefficients) {
  Case{ringSecret(1, 256, -50), 256 + 9, 20, {20, 1}}.expect();
}

TEST(ShrinkingNoise, ASecretThatIsNotBinary) {
  SecretParameters ring = ringSecret(1, 1024, -40);
  ring.distribution = Distribution::Uniform5;
  Case{ring, 16, 40, {10, 2}, RingBackend::Ntt16}.expect();
  Case{ring, 16, 14, {10, 3}, RingBackend::Ntt16}.expect();
}

} // namespace
