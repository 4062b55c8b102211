// The exact back end against schoolbook products, residue by residue, on every instruction set.
#include "runtime/ring/NttKernel.h"
#include "runtime/ring/NttRing.h"
#include "runtime/ring/Polynomial.h"
#include "tests/runtime/Crypto.h"

#include <random>

using namespace lutc;
using namespace lutc::test;

namespace {

using Wide = unsigned __int128;

enum class Fill {
  Random,
  /// Every coefficient is as large as it can be.
  Extreme,
  /// Only the constant term is, so every word of the transform is too.
  Flat
};

Words fillWords(Fill fill, size_t count, size_t degree, int64_t largest, std::mt19937_64 &random) {
  Words words(count);
  for (size_t i = 0; i < count; ++i)
    if (fill == Fill::Random)
      words[i] = random() % (2 * largest + 1) - largest;
    else if (fill == Fill::Extreme || i % degree == 0)
      words[i] = largest;
  return words;
}

/// A ciphertext whose digits are known, and a matrix whose residues are.
struct Case {
  Case(int degree, int rank, int primes, Gadget each, Fill fill, uint64_t seed = 1)
      : degree(degree), rank(rank), primes(primes), gadget{each, each}, words((rank + 1) * degree),
        rows(gadget.rows(rank)), in(words), wideRows(rows * words) {
    std::mt19937_64 random(seed);
    // Any nearer to half the base, and either of two digits would be right.
    int64_t half = int64_t{1} << (each.baseLog - 1);
    digits = fillWords(fill, size_t(rows) * degree, degree, half - 1 - half / 128, random);
    for (size_t i = 0; i < digits.size(); ++i)
      in[i / degree / each.levels * degree + i % degree] +=
          digits[i] * each.weight(i / degree % each.levels);
    for (int p : std::span(nttPrimes).first(primes)) {
      residues.push_back(fillWords(fill, wideRows.size(), degree, p / 2, random));
      for (size_t i = 0; i < wideRows.size(); ++i)
        wideRows[i] += int64_t(residues.back()[i]) * (~Wide{0} / p);
    }
  }

  /// For each prime, the digits times the matrix.
  std::vector<Words> product(const Words &factors) const {
    std::vector<Words> sums(primes, Words(words));
    for (int prime = 0; prime < primes; ++prime)
      for (size_t cell = 0; cell < size_t(rows) * (rank + 1); ++cell)
        addSchoolbookProduct(std::span(sums[prime]).subspan(cell % (rank + 1) * degree, degree),
                             std::span(factors).subspan(cell / (rank + 1) * degree),
                             std::span(residues[prime]).subspan(cell * degree));
    return sums;
  }

  /// Runs `operation` on the ciphertext, and gives the accumulator to `check`.
  void run(auto operation, auto check) const {
    forEachTarget([&](const char *) {
      std::shared_ptr<const Ring> ring = makeNttRing(degree, rank, primes);
      RingScratch scratch = ring->makeScratch(gadget);
      Buffer matrix(ring->matrixBytes(gadget));
      Words row(2 * words);
      for (int index = 0; index < rows; ++index) {
        for (size_t i = 0; i < words; ++i) {
          row[i] = Torus(wideRows[index * words + i] >> 64);
          row[words + i] = Torus(wideRows[index * words + i]);
        }
        // One word is enough for a modulus below 2^64.
        ring->prepareRow(matrix.data(), gadget, index,
                         std::span(row).first(primes > 4 ? 2 * words : words), scratch);
      }
      Accumulator accumulator = ring->makeAccumulator();
      ring->load(accumulator, in);
      operation(*ring, accumulator, PreparedMatrix{matrix.data(), gadget}, scratch);
      check(*ring, accumulator);
    });
  }

  void expect(const std::vector<Words> &sums, auto operation) const {
    SCOPED_TRACE(testing::Message() << "N=" << degree << " primes=" << primes << " rows=" << rows);
    run(operation, [&](const Ring &ring, const Accumulator &accumulator) {
      Words stored(words);
      ring.store(stored, accumulator);
      size_t w = degree / nttLength, wrong = 0;
      for (size_t i = 0; i < words; ++i) {
        const NttPlane *planes =
            accumulator.memory.data<NttPlane>() + (i / degree * w + i % w) * primes;
        Wide point = Wide{1} << 63;
        for (int prime = 0; prime < primes; ++prime) {
          int64_t sum = int64_t(sums[prime][i]) % nttPrimes[prime];
          wrong += (sum - planes[prime].values[i % degree / w]) % nttPrimes[prime] != 0;
          point += sum * (~Wide{0} / nttPrimes[prime]);
        }
        wrong += std::abs(int64_t(stored[i] - Torus(point >> 64))) > 1;
      }
      EXPECT_EQ(wrong, 0u);
    });
  }

  void expectProduct() const {
    expect(product(digits),
           [](const Ring &ring, auto &accumulator, PreparedMatrix factor, auto &scratch) {
             ring.externalProduct(accumulator, factor, scratch);
           });
  }

  int degree, rank, primes;
  GlweGadget gadget;
  size_t words;
  int rows;
  Words in, digits;
  std::vector<Words> residues;
  std::vector<Wide> wideRows;
};

TEST(Ntt16, ProductsEqualSchoolbookProductsForEachWidthAndModulus) {
  for (int degree : {512, 1024, 2048})
    for (int primes = 2; primes <= 6; ++primes)
      for (Fill fill : {Fill::Random, Fill::Extreme})
        Case(degree, 1, primes, {std::min(30, 6 * primes + degree / 512), 1}, fill, primes)
            .expectProduct();
}

TEST(Ntt16, SumsOfManyRowsDoNotOverflow) {
  for (int degree : {512, 1024, 2048, 8192})
    for (Gadget gadget : {Gadget{13, 3}, {15, 4}, {4, 15}})
      Case(degree, 2, 6, gadget, Fill::Flat).expectProduct();
  Case(512, 2, 2, {4, 5}, Fill::Random).expectProduct();
  Case(512, 2, 6, {13, 3}, Fill::Random).expectProduct();
  Case(1024, 2, 3, {9, 3}, Fill::Extreme).expectProduct();
  Case(4096, 1, 2, {20, 1}, Fill::Random).expectProduct();
}

TEST(Ntt16, ACmuxAddsTheProductOfTheTurnedDifference) {
  for (int degree : {512, 2048})
    for (unsigned exponent : {0, 1, 3, 31, 33, 130, 511, 512, 513, 1023, 2049, 4095}) {
      if (exponent >= 2u * degree)
        continue;
      // Small sparse digits, so that the difference has the difference of the digits.
      Case test(degree, 1, 2, {12, 1}, Fill::Random, exponent);
      for (size_t i = 0; i < test.words; ++i) {
        test.digits[i] =
            (i + 1) % 37 < 2 || (i + 1) % degree == 0 ? int64_t(test.digits[i]) / 4 : 0;
        test.in[i] = test.digits[i] << 52;
      }
      Words turned(test.words);
      multiplyByMonomial(turned, test.digits, degree, exponent);
      std::ranges::transform(turned, test.digits, turned.begin(), std::minus());
      std::vector<Words> sums = test.product(turned);
      // The accumulator itself, as the nearest multiple of 1/Q.
      for (int prime = 0; prime < 2; ++prime)
        for (size_t i = 0; i < test.words; ++i)
          sums[prime][i] += ((int64_t(test.digits[i]) * int64_t(nttModulus(2)) + 2048) >> 12) *
                            nttPrime(prime).inverseOf(nttPrimes[1 - prime]);
      test.expect(sums, [&](const Ring &ring, auto &accumulator, PreparedMatrix bit,
                            auto &scratch) { ring.cmux(accumulator, bit, exponent, scratch, {}); });
    }
}

TEST(Ntt16, AnAutomorphismOfTheSpectraIsThatOfTheCoefficients) {
  for (int degree : {512, 1024, 2048})
    for (unsigned power : {3, 5, 129, degree + 1, 2 * degree - 1}) {
      Case test(degree, 1, 2, {9, 2}, Fill::Random, power);
      test.gadget.body = {};
      test.rows = 2;
      std::fill(test.in.begin() + degree, test.in.end(), 0);
      Words image(size_t(2) * degree);
      for (size_t i = 0; i < image.size(); ++i) {
        size_t to = i % degree * power;
        image[i / degree * degree + to % degree] = to & degree ? -test.digits[i] : test.digits[i];
      }
      test.expect(test.product(image),
                  [&](const Ring &ring, auto &accumulator, PreparedMatrix key, auto &scratch) {
                    ring.automorphism(accumulator, power, key, scratch);
                  });
    }
}

// Uniform words have digits at the edges too, where the kernels must all make the same choice. The
// checksum was taken on x86-64, so it also holds other processors to the same words.
TEST(Ntt16, EveryInstructionSetGivesTheSameWords) {
  uint64_t checksum = 0;
  for (auto [degree, primes, gadget] :
       {std::tuple{512, 2, Gadget{7, 3}}, {2048, 4, {23, 1}}, {1024, 6, {15, 3}}}) {
    Case test(degree, 2, primes, gadget, Fill::Random);
    Words first;
    test.run(
        [](const Ring &ring, Accumulator &accumulator, PreparedMatrix matrix, auto &scratch) {
          Accumulator other = ring.makeAccumulator();
          for (unsigned step = 1; step < 8; ++step) {
            ring.cmux(accumulator, matrix, 97 * step, scratch, {});
            ring.choose(other, matrix, other, accumulator, {accumulator, 99999}, scratch, {});
            ring.automorphism(other, 2 * step + 1, matrix, scratch);
            std::swap(accumulator, other);
          }
        },
        [&](const Ring &ring, const Accumulator &accumulator) {
          Words stored(test.words);
          ring.store(stored, accumulator);
          if (first.empty())
            first = stored;
          EXPECT_TRUE(stored == first);
        });
    for (Torus word : first)
      checksum = checksum * 0x9e3779b97f4a7c15 + word;
  }
  EXPECT_EQ(checksum, 2666518118983910323u);
}

TEST(Ntt16, TheModulusHasTheFewestPrimesThatLeaveNoiseOfAFewUnits) {
  EXPECT_EQ(nttModulus(2), 12289 * 13313);
  for (auto [log2Sigma, primes] : {std::pair{-10.0, 2},
                                   {-25.6, 2},
                                   {-25.7, 3},
                                   {-36.7, 3},
                                   {-50.1, 4},
                                   {-62.3, 5},
                                   {-77.0, 6},
                                   {-83.0, 7}})
    EXPECT_EQ(nttPrimesFor(log2Sigma), primes) << log2Sigma;
}

TEST(Ntt16, AKeysWordsLieOnItsGrid) {
  Entropy entropy = Entropy::insecureForTests(1);
  for (double log2Sigma : {-20, -36, -50}) {
    Grid grid(RingBackend::Ntt16, ringSecret(1, 512, log2Sigma));
    auto modulus = uint64_t(nttModulus(nttPrimesFor(log2Sigma)));
    for (Torus word : randomWords(1000, entropy)) {
      EXPECT_LE(std::abs(int64_t(grid.snap(word) * modulus)), int64_t(2 * modulus));
      EXPECT_LE(std::abs(toReal(grid.snap(word) - word)), 0.51 / double(modulus));
    }
  }
}

} // namespace
