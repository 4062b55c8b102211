// Every back end and instruction set against exact integer arithmetic.
#include "runtime/base/Error.h"
#include "runtime/ring/Polynomial.h"
#include "runtime/ring/SecretProduct.h"
#include "tests/runtime/Crypto.h"

using namespace lutc;
using namespace lutc::test;

namespace {

/// The digits of `in` times `matrix`, in integers.
Words exactProduct(const Words &in, const Words &matrix, GlweGadget gadget, size_t degree) {
  Words out(in.size()), digits(degree);
  std::span<const Torus> rows = matrix;
  for (size_t start = 0; start < in.size(); start += degree) {
    Gadget own = start + degree < in.size() ? gadget.mask : gadget.body;
    Words rest(&in[start], &in[start] + degree);
    for (int level = 1; level <= own.levels; ++level, rows = rows.subspan(in.size())) {
      int shift = 64 - level * own.baseLog;
      for (size_t j = 0; j < degree; ++j) {
        digits[j] =
            (int64_t(rest[j]) / (int64_t{1} << (shift - 1)) + (int64_t(rest[j]) < 0 ? -1 : 1)) / 2;
        rest[j] -= digits[j] << shift;
      }
      for (size_t column = 0; column < in.size(); column += degree)
        addSchoolbookProduct(std::span(out).subspan(column, degree), digits,
                             rows.subspan(column, degree));
    }
  }
  return out;
}

struct Shape {
  int degree, rank;
  GlweGadget gadget;
};

/// An operation on a random ciphertext and matrix, whose result all back ends must agree on.
struct Case {
  Case(Shape shape, Entropy &entropy)
      : shape(shape), in(randomWords((shape.rank + 1) * shape.degree, entropy)),
        matrix(randomWords(shape.gadget.rows(shape.rank) * in.size(), entropy)) {
    // Doubles hold 50 bits exactly, so both sides find the same digits. Large inputs are sparse to
    // keep the plain product quick; they are dense again after the first passes.
    for (Torus &word : in)
      word = word % shape.degree < 256 ? word >> 14 << 14 : 0;
  }

  template <class Operation>
  void expect(const Words &expected, Operation operation) const {
    auto check = [&](RingBackend backend, Limbs limbs = {}) {
      std::shared_ptr<const Ring> ring = makeRing(backend, {shape.rank, shape.degree}, limbs);
      RingScratch scratch = ring->makeScratch(shape.gadget);
      Buffer prepared(ring->matrixBytes(shape.gadget));
      for (int row = 0; row < shape.gadget.rows(shape.rank); ++row)
        ring->prepareRow(prepared.data(), shape.gadget, row,
                         std::span(matrix).subspan(row * in.size(), in.size()), scratch);
      Accumulator accumulator = ring->makeAccumulator();
      ring->load(accumulator, in);
      operation(*ring, accumulator, PreparedMatrix{prepared.data(), shape.gadget}, scratch);
      Words out(in.size());
      ring->store(out, accumulator);
      EXPECT_LT(largestDistance(out, expected), std::exp2(-32 - limbs.exactBits()))
          << "degree " << shape.degree << ", limbs " << limbs.count;
    };
    // With three limbs the result is exact.
    forEachTarget([&](const char *) {
      for (Limbs limbs : {Limbs(), {2, 20}, {3, 24}})
        check(RingBackend::Fft, limbs);
    });
    lutc_register_fftw();
    SCOPED_TRACE("fftw");
    check(RingBackend::Fftw);
  }

  void expectCmux(unsigned exponent) const {
    SCOPED_TRACE(exponent);
    Words monomial(shape.degree), difference(in.size());
    monomial[exponent % shape.degree] = exponent < unsigned(shape.degree) ? 1 : -1;
    monomial[0] -= 1;
    for (size_t start = 0; start < in.size(); start += shape.degree)
      addSchoolbookProduct(std::span(difference).subspan(start, shape.degree), monomial,
                           std::span(in).subspan(start));
    Words expected = exactProduct(difference, matrix, shape.gadget, shape.degree);
    for (size_t i = 0; i < in.size(); ++i)
      expected[i] += in[i];
    expect(expected, [&](const Ring &ring, auto &accumulator, PreparedMatrix bit, auto &scratch) {
      ring.cmux(accumulator, bit, exponent, scratch, std::as_bytes(std::span(matrix)));
    });
  }

  Shape shape;
  Words in, matrix;
};

TEST(Ring, AnUnregisteredBackEndIsAnError) {
  EXPECT_THROW(makeRing(RingBackend(-1), {1, 256}), Error);
}

TEST(Ring, CmuxIsRightAtEveryDegree) {
  Entropy entropy = Entropy::insecureForTests(1);
  for (int degree = 256; degree <= 32768; degree *= 2)
    Case({degree, 1, {{10, 1}, {9, 1}}}, entropy).expectCmux(degree + degree / 3);
}

TEST(Ring, CmuxIsRightAtTheEdgesOfVectorsAndOfThePolynomial) {
  Entropy entropy = Entropy::insecureForTests(2);
  Case test({512, 2, {{7, 3}, {10, 2}}}, entropy);
  for (unsigned exponent : {0, 1, 7, 8, 9, 63, 64, 65, 256, 505, 511, 512, 513, 777, 1016, 1023})
    test.expectCmux(exponent);
}

TEST(Ring, ExternalProductIsRightForAnyRankAndGadget) {
  Entropy entropy = Entropy::insecureForTests(3);
  for (Shape shape : {Shape{256, 8, {{2, 6}, {1, 3}}}, Shape{1024, 3, {{10, 1}, {5, 4}}}}) {
    Case test(shape, entropy);
    test.expect(exactProduct(test.in, test.matrix, shape.gadget, shape.degree),
                [](const Ring &ring, auto &accumulator, PreparedMatrix factor, auto &scratch) {
                  ring.externalProduct(accumulator, factor, scratch);
                });
  }
}

TEST(Ring, AutomorphismPermutesAndThenSwitchesKeys) {
  Entropy entropy = Entropy::insecureForTests(4);
  constexpr size_t degree = 256;
  for (Shape shape : {Shape{degree, 1, {{9, 1}}}, Shape{degree, 2, {{6, 3}}}}) {
    Case test(shape, entropy);
    for (unsigned power : {3, 17, 257, 511}) {
      Words image(test.in.size());
      for (size_t i = 0; i < image.size(); ++i) {
        size_t to = i % degree * power % (2 * degree);
        image[i / degree * degree + to % degree] = to < degree ? test.in[i] : -test.in[i];
      }
      Words expected = exactProduct(image, test.matrix, shape.gadget, degree);
      for (size_t i = shape.rank * degree; i < image.size(); ++i)
        expected[i] += image[i];
      test.expect(expected, [&](const Ring &ring, auto &accumulator, auto key, auto &scratch) {
        ring.automorphism(accumulator, power, key, scratch);
      });
    }
  }
}

TEST(SecretProduct, MatchesThePlainProductBitForBit) {
  Entropy entropy = Entropy::insecureForTests(5);
  using enum Distribution;
  for (auto [rank, degree, distribution] :
       {std::tuple{3, 256, Binary}, {1, 2048, Binary}, {2, 512, Uniform5}, {1, 2048, Gaussian}}) {
    SecretKey key = generateSecretKey({rank, degree, distribution}, entropy);
    Words secret(key.coefficients.size());
    for (size_t i = 0; i < secret.size(); ++i)
      secret[i] = key[i];
    Words masks = randomWords(secret.size(), entropy), start = randomWords(degree, entropy);
    Words expected = start;
    for (int part = 0; part < rank; ++part)
      addSchoolbookProduct(expected, std::span(secret).subspan(part * degree),
                           std::span(masks).subspan(part * degree));
    forEachTarget([&, degree = degree](const char *) {
      Words out = start;
      SecretProduct(key.coefficients, degree).addTo(out, masks);
      EXPECT_EQ(out, expected);
    });
  }
}

TEST(SecretProduct, IsExactForTheLargestProducts) {
  constexpr int rank = 8, degree = 32768;
  std::vector<uint8_t> ones(rank * degree, 1);
  Words masks(ones.size(), ~Torus{0}), expected(degree);
  for (int j = 0; j < degree; ++j)
    expected[j] = int64_t{rank} * (degree - 2 * j - 2);
  forEachTarget([&](const char *) {
    Words out(degree);
    SecretProduct(ones, degree).addTo(out, masks);
    EXPECT_TRUE(out == expected);
  });
}

TEST(Polynomial, MonomialsWrapWithAChangeOfSign) {
  Words in{1, 2, 3, 4, 5, 6, 7, 8}, out(8);
  multiplyByMonomial(out, in, 4, 1);
  EXPECT_EQ(out, (Words{Torus(-4), 1, 2, 3, Torus(-8), 5, 6, 7}));
  multiplyByMonomial(out, in, 4, 7);
  EXPECT_EQ(out, (Words{2, 3, 4, Torus(-1), 6, 7, 8, Torus(-5)}));
  multiplyByMonomial(out, in, 4, 8);
  EXPECT_EQ(out, in);
}

} // namespace
