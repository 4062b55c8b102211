// Table 2 and Figure 2 of Ho et al., "Efficient Design of FHEW/TFHE Bootstrapping Implementation
// with Scalable Parameters", on `split-fft`. The parameters are the paper's, and no plan uses them.
#include "compiler/Keys/SplitKeys.h"
#include "runtime/base/Parallel.h"
#include "runtime/bootstrap/Rotation.h"
#include "runtime/core/Glwe.h"
#include "runtime/core/WideKey.h"
#include "runtime/ring/RealRing.h"
#include "tools/split-bench/LongDoubleRing.h"
#include "tools/split-bench/NoisePlot.h"

#include <chrono>
#include <cstdio>
#include <fstream>

using namespace lutc;

namespace {

constexpr SecretParameters small{1305, 1, Distribution::Ternary, 32, -30};
const SecretParameters ring{1, 4096, Distribution::Binary, 64, std::log2(3.2) - 64};
/// What the planner allows one rotation's limbs under the default budget.
constexpr double log2LimbLimit = -176;
constexpr int plottedModulus = 66;

struct PaperRow {
  int log2Modulus, digits, log2Base, log2Noise;
};
constexpr PaperRow paperRows[] = {
    {64, 3, 44, 34}, {64, 4, 44, 29}, {66, 3, 46, 35}, {66, 4, 46, 30}, {68, 3, 49, 36},
    {68, 4, 49, 31}, {72, 3, 54, 42}, {72, 4, 53, 36}, {76, 3, 61, 51}, {76, 4, 54, 38}};

struct Measurement {
  /// In units of 1/Q.
  double log2Noise = 0;
  double seconds = 0;
};

class Trial {
public:
  explicit Trial(const PaperRow &row) {
    RotationParameters shape{
        .from = 1, .kind = RotationKind::GinxTernary, .mask = {1, row.digits - 1}, .limbs = {2}};
    key = *quietestSplitKey(small, ring, withModulus(shape, ring, row.log2Modulus), log2LimbLimit);
    secrets = generateSecretKeys({.secrets = {ring, small}, .rotations = {key}}, entropy);
    seeded = generateEvaluationKeys(secrets, entropy);
  }

  int log2Base() const { return key.log2Modulus - key.limbs.upperBits; }

  RotationKey prepare(int log2OfBase) {
    seeded.parameters.rotations[0].limbs.upperBits = key.log2Modulus - log2OfBase;
    return std::move(prepareKeys(seeded).rotations[0]);
  }

  RotationKey prepareLongDoubles() {
    RotationKey prepared = prepare(log2Base());
    PreparedMatrices &bits = prepared.ggsws;
    bits.ring = makeLongDoubleRing(ring.degree, ring.rank);
    bits.stride = bits.ring->matrixBytes(bits.gadget);
    bits.memory = Buffer(bits.count * bits.stride);
    RingScratch scratch = bits.ring->makeScratch(bits.gadget);
    for (size_t matrix = 0; matrix < bits.count; ++matrix) {
      WideRows rows(seeded.rotations[0], matrix, ring, key);
      for (int row = 0; row < bits.gadget.rows(ring.rank); ++row)
        bits.ring->prepareRow(bits.memory.data() + matrix * bits.stride, bits.gadget, row,
                              rows.next(), scratch);
    }
    return prepared;
  }

  /// Rotates a table of 1/4, so that every coefficient is that or its negative. Gives the least
  /// time.
  Measurement measure(const RotationKey &prepared, int rotations) {
    RotationScratch scratch(prepared);
    std::vector<Torus> table{Torus(1) << 62}, selector(lweWords(small)), out(glweWords(ring)),
        phases(ring.degree);
    double squares = 0, seconds = INFINITY;
    for (int i = 0; i < rotations; ++i) {
      RandomStream(entropy.nextSeed(), 0).fill<Torus>(selector);
      auto start = std::chrono::steady_clock::now();
      blindRotate(std::array{RotationJob{out, selector, table}}, prepared, scratch);
      seconds = std::min(
          seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      glwePhase(phases, out, secrets.secrets[0]);
      for (Torus value : phases)
        squares += std::pow(std::abs(toReal(value)) - 0.25, 2);
    }
    return {std::log2(squares / rotations / ring.degree) / 2 + key.log2Modulus, seconds};
  }

  RotationParameters key;

private:
  Entropy entropy;
  SecretKeys secrets;
  SeededKeys seeded;
};

void printTable() {
  std::puts("| log Q | d_g | log B | log B̄ | log β | Model | Time, ms | Paper: log B̄ | log β |\n"
            "| ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
  for (const PaperRow &row : paperRows) {
    Trial trial(row);
    Measurement found = trial.measure(trial.prepare(trial.log2Base()), 8);
    std::printf("| %d | %d | %d | %d | %.1f | %.1f | %.0f | %d | %d |\n", row.log2Modulus,
                row.digits, trial.key.mask.baseLog, trial.log2Base(), found.log2Noise,
                rotationNoise(small, ring, trial.key).total().log2() / 2 + row.log2Modulus,
                1000 * found.seconds, row.log2Base, row.log2Noise);
  }
}

void compareWithLongDoubles() {
  Trial trial({plottedModulus, 3});
  Measurement split = trial.measure(trial.prepare(trial.log2Base()), 5);
  Measurement plain = trial.measure(trial.prepareLongDoubles(), 5);
  std::printf("\nAt Q = 2^%d and d_g = 3, long doubles take %.0f ms (log β = %.1f), and split-fft "
              "%.0f ms: %.1f times as fast.\n",
              plottedModulus, 1000 * plain.seconds, plain.log2Noise, 1000 * split.seconds,
              plain.seconds / split.seconds);
}

NoiseCurve sweep(int digits) {
  Trial trial({plottedModulus, digits});
  NoiseCurve curve{"d_g = " + std::to_string(digits), {}, trial.log2Base()};
  for (int bits = 36; bits <= 56; ++bits)
    curve.points[bits] = trial.measure(trial.prepare(bits), 4).log2Noise;
  auto least = std::ranges::min_element(curve.points, {}, [](auto point) { return point.second; });
  std::printf(
      "With d_g = %d the planner's B̄ = 2^%d gives log β = %.1f; the least is %.1f, at 2^%d.\n",
      digits, curve.chosen, curve.points.at(curve.chosen), least->second, least->first);
  return curve;
}

} // namespace

int main(int argc, char **argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fputs("usage: split-bench [PLOT.svg]\n", stderr);
    return 2;
  }
  setThreadCount(1);
  printTable();
  compareWithLongDoubles();
  if (argc == 1)
    return 0;
  std::array curves{sweep(3), sweep(4)};
  std::ofstream plot(argv[1]);
  plotNoise(plot, curves);
  if (plot.flush())
    return 0;
  std::fprintf(stderr, "error: cannot write %s\n", argv[1]);
  return 1;
}
