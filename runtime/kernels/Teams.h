// The fast rotation by CMUXes, for the common rings and keys in one limb. A team of threads owns
// each polynomial of the accumulator. It transforms that one's digits, trades them with the other
// teams, and makes that one's column of the product, with its points in registers throughout.
#pragma once

#include "runtime/kernels/Reals.h"
#include "runtime/kernels/Thread.h"

namespace lutc::gpu {

/// Whether `Team` can cut these digits: it rounds only numbers below 2^51.
constexpr bool suitsTeams(Digits digits) { return (digits.levels - 1) * digits.baseLog <= 50; }

/// If it is spread, each team is a block of a cluster, and so has a multiprocessor to itself.
/// Otherwise all are in one block.
template <int DegreeLog, int Parts, bool IsSpread>
class Team {
  static constexpr unsigned degree = 1 << DegreeLog, half = degree / 2, size = teamSize(DegreeLog);
  static constexpr int passes = passCount(DegreeLog);

  /// Then the last pass needs only that neighbours swap half their points. So that each keeps its
  /// first half, an odd thread's twiddles put its second half first, and make its own point the one
  /// that is not turned. That scales its points by units, which the inverse transform takes out.
  static constexpr bool endsInPairs = Pass(DegreeLog, passes - 1).radix() == 2;

  struct Shared {
    double accumulator[degree];
    Complex work[padded(half)];
    /// Transformed digits: its own for others to read, or if it is spread, those that they send.
    /// Rounds take turns, so that one can be written while the last is still being read.
    Complex traded[2][IsSpread ? Parts - 1 : 1][pointCount][size];
    Signal signals[2][size / warpSize];
  };

public:
  static constexpr unsigned threads = IsSpread ? size : Parts * size;
  static constexpr size_t sharedBytes = threads / size * sizeof(Shared);

  explicit Team(const Arguments &arguments)
      : ring(arguments.key.ring), part(IsSpread ? blockIndex() % Parts : threadIndex() / size),
        thread(threadIndex() % size), own(sharedOf(IsSpread ? 0 : part)) {
    // The first pass has the same in every thread, which as constants take no registers.
    constexpr double cosines[] = {1,
                                  0.98078528040323044913,
                                  0.92387953251128675613,
                                  0.83146961230254523708,
                                  0.70710678118654752440,
                                  0.55557023301960222474,
                                  0.38268343236508977173,
                                  0.19509032201612826785};
#pragma unroll
    for (int t = 1; t < pointCount; ++t)
      twiddles[0].at[t - 1] = {cosines[t], cosines[pointCount - t]};
#pragma unroll
    for (int index = 1; index < passes; ++index)
      twiddles[index] = Pass(DegreeLog, index).twiddles(ring.twiddles, thread);
    if (endsInPairs && thread % 2 == 1) {
#pragma unroll
      for (int i = 0; i < pointCount / 2; ++i) {
        twiddles[passes - 2].at[2 * i] = -twiddles[passes - 2].at[2 * i];
        twiddles[passes - 1].at[i] = conjugate(twiddles[passes - 1].at[i]);
      }
    }
  }

  void turn(const Arguments &arguments) {
    auto [task, row] = arguments.item<TurnTask>(blockIndex() / (IsSpread ? Parts : 1));
    Word *words = arguments.memory.at(task.accumulator, row) + part * degree;
    const uint32_t *exponents = arguments.memory.at<uint32_t>(task.exponents, row);
    for (unsigned j = thread; j < degree; j += size)
      own.accumulator[j] = toDouble(words[j]);
    if constexpr (IsSpread) {
      if (thread % warpSize < 2)
        resetSignal(&own.signals[thread % 2][thread / warpSize]);
      syncCluster();
    }
    if (ring.mask.levels == 1 && ring.body.levels == 1)
      runCmuxes<true>(arguments.key.rotation, exponents);
    else
      runCmuxes<false>(arguments.key.rotation, exponents);
    for (unsigned j = thread; j < degree; j += size)
      words[j] = toWord(own.accumulator[j]);
    if constexpr (IsSpread)
      syncCluster();
  }

private:
  /// Adding this and taking it away again rounds a double, faster than the GPU's own rounding.
  static constexpr double shifter = 0x1.8p52;

  static double fraction(double x) { return x - ((x + shifter) - shifter); }
  static Shared &sharedOf(unsigned team) {
    return reinterpret_cast<Shared *>(sharedMemory())[team];
  }

  int levelsOf(unsigned team) const {
    return team + 1 < Parts ? ring.mask.levels : ring.body.levels;
  }
  unsigned teamAfter(int distance) const { return (part + distance) % Parts; }

  /// Among groups of so many neighbouring threads.
  void sync(unsigned group = size) const {
    if (group <= warpSize)
      syncWarp();
    else
      syncGroup(1 + (IsSpread ? 0 : part), size);
  }

  Points ownPoints() const {
    Points x;
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      x.at[t] = {own.accumulator[thread + t * size], own.accumulator[thread + t * size + half]};
    return x;
  }

  /// With one level there are registers to spare for the thread's own coefficients.
  template <bool HasOneLevel>
  [[gnu::always_inline]] void runCmuxes(const RotationShape &key, const uint32_t *exponents) {
    int levels = HasOneLevel ? 1 : levelsOf(ring.mask.levels > ring.body.levels ? 0 : Parts - 1);
    const Complex *matrix = key.ggsws + part * half + thread;
    unsigned exponent = exponents[0];
    Points kept = ownPoints();
    for (int step = 1; step <= key.exponents(); ++step, matrix += ring.rows() * Parts * half) {
      unsigned next = exponents[step < key.exponents() ? step : 0];
      if (step < key.exponents())
        for (int row = 0; row < (HasOneLevel ? Parts : ring.rows()); ++row)
          prefetch(matrix + (ring.rows() + row) * Parts * half + thread * (pointCount - 1));
      Points sums{};
      for (int level = 0; level < levels; ++level, ++round)
        addLevel<HasOneLevel>(sums, HasOneLevel ? kept : ownPoints(), matrix, exponent, level);
      inverse(sums);
      if (!HasOneLevel)
        kept = ownPoints();
#pragma unroll
      for (int t = 0; t < pointCount; ++t) {
        Complex sum = kept.at[t] + sums.at[t];
        kept.at[t] = {own.accumulator[thread + t * size] = fraction(sum.re),
                      own.accumulator[thread + t * size + half] = fraction(sum.im)};
      }
      exponent = next;
    }
  }

  template <bool HasOneLevel>
  [[gnu::always_inline]] void addLevel(Points &sums, const Points &coefficients,
                                       const Complex *matrix, unsigned exponent, int level) {
    // The key is asked for well before its use, two rows at a time.
    Points keys[Parts];
    auto fetchRow = [&](int distance) {
      unsigned team = teamAfter(distance);
      int row = team * ring.mask.levels + (level < levelsOf(team) ? level : 0);
#pragma unroll
      for (int t = 0; t < pointCount; ++t)
        keys[distance].at[t] = fetch(matrix + row * Parts * half + t * size);
    };
    sync();
    if (HasOneLevel || level < levelsOf(part)) {
      Points x = digitsOf(coefficients, exponent, level);
#pragma unroll
      for (int index = 0; index < passes; ++index) {
        if (index > 0)
          trade(x, index - 1, index);
        if (index < 2)
          fetchRow(index);
        Pass(DegreeLog, index).split(x, twiddles[index]);
      }
      offer(x);
      addProducts(sums, x, keys[0]);
    } else {
      fetchRow(1);
      offer({});
    }
#pragma unroll
    for (int distance = 1; distance < Parts; ++distance) {
      if (distance + 1 < Parts)
        fetchRow(distance + 1);
      if (distance == 1)
        awaitOffers();
      addProducts(sums, offerOf(distance), keys[distance]);
    }
  }

  /// Of (X^exponent - 1) times the polynomial.
  Points digitsOf(const Points &coefficients, unsigned exponent, int level) const {
    int baseLog = part + 1 < Parts ? ring.mask.baseLog : ring.body.baseLog;
    double scale = powerOfTwo(level * baseLog), base = powerOfTwo(baseLog);
    auto digit = [&](double coefficient, unsigned j) {
      unsigned from = j - exponent;
      auto bits = __builtin_bit_cast(uint64_t, own.accumulator[from % degree]);
      double turned =
          __builtin_bit_cast(double, bits ^ uint64_t(from & degree) << (63 - DegreeLog));
      double difference = turned - coefficient;
      double rest = mulAdd(difference, scale, shifter - mulAdd(difference, scale, shifter));
      return mulAdd(rest, base, shifter) - shifter;
    };
    Points x;
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      x.at[t] = {digit(coefficients.at[t].re, thread + t * size),
                 digit(coefficients.at[t].im, thread + t * size + half)};
    return x;
  }

  /// Between two neighbouring passes.
  void trade(Points &x, int from, int to) const {
    int earlier = from < to ? from : to;
    if (endsInPairs && earlier == passes - 2) {
      Points old = x;
#pragma unroll
      for (int i = 0; i < pointCount / 2; ++i) {
        int whole = i, sent = i + pointCount / 2, first = 2 * i, second = 2 * i + 1;
        x.at[from < to ? first : whole] = old.at[from < to ? whole : first];
        x.at[from < to ? second : sent] = swapWithNeighbour(old.at[from < to ? sent : second]);
      }
      return;
    }
    Pass(DegreeLog, from).store(own.work, thread, x);
    sync(1U << Pass(DegreeLog, earlier).strideLog());
    x = Pass(DegreeLog, to).load(own.work, thread);
  }

  void inverse(Points &x) const {
#pragma unroll
    for (int index = passes - 1; index >= 0; --index) {
      Pass(DegreeLog, index).merge(x, twiddles[index]);
      if (index > 0)
        trade(x, index, index - 1);
    }
  }

  Signal *signal() const { return &own.signals[round % 2][thread / warpSize]; }

  void offer(const Points &x) const {
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      if constexpr (IsSpread) {
#pragma unroll
        for (int distance = 1; distance < Parts; ++distance)
          send(teamAfter(Parts - distance), &own.traded[round % 2][distance - 1][t][thread],
               x.at[t], signal());
      } else {
        own.traded[round % 2][0][t][thread] = x.at[t];
      }
  }

  /// A warp needs only the warp that has the same points in each other team.
  void awaitOffers() const {
    if constexpr (IsSpread) {
      if (thread % warpSize == 0)
        expectBytes(signal(), (Parts - 1) * warpSize * sizeof(Points));
      awaitRound(signal(), round / 2);
      syncWarp();
    } else {
      syncGroup(1 + Parts + thread / warpSize, Parts * warpSize);
    }
  }

  Points offerOf(int distance) const {
    const auto &traded = IsSpread ? own.traded[round % 2][distance - 1]
                                  : sharedOf(teamAfter(distance)).traded[round % 2][0];
    Points x;
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      x.at[t] = traded[t][thread];
    return x;
  }

  const RingShape &ring;
  unsigned part, thread, round = 0;
  Shared &own;
  Twiddles twiddles[passes];
};

} // namespace lutc::gpu
