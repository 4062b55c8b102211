// The fast rotation by CMUXes, for the common rings and keys in one limb. A team of threads owns
// each polynomial of the accumulator. It transforms that one's digits, trades them with the other
// teams, and makes that one's column of the product, with its points in registers throughout.
#pragma once

#include "runtime/kernels/Reals.h"
#include "runtime/kernels/Thread.h"

#ifndef V_ONE
#define V_ONE 1
#endif
#ifndef V_ASYNC
#define V_ASYNC 1
#endif
#ifndef V_LATE
#define V_LATE 0
#endif
#ifndef V_EARLY
#define V_EARLY 0
#endif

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

  static constexpr bool isEarly = V_EARLY && endsInPairs && IsSpread;

  struct Shared {
    double accumulator[degree];
    Complex work[padded(half)];
    /// Transformed digits: its own for others to read, or if it is spread, those that they send.
    /// Rounds take turns, so that one can be written while the last is still being read.
    Complex traded[2][IsSpread ? Parts - 1 : 1][pointCount][size];
    /// The next round's part of the key. Each thread copies in and reads its own points.
    Complex key[Parts][pointCount][size];
    Signal signals[2][size / warpSize];
  };

public:
  static constexpr unsigned threads = IsSpread ? size : Parts * size;
  static constexpr size_t sharedBytes = threads / size * sizeof(Shared);

  explicit Team(const Arguments &arguments)
      : ring(arguments.key.ring), part(IsSpread ? blockIndex() % Parts : threadIndex() / size),
        thread(threadIndex() % size), own(sharedOf(IsSpread ? 0 : part)) {
#pragma unroll
    for (int index = 0; index < passes; ++index)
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
    if (V_ONE && ring.mask.levels == 1 && ring.body.levels == 1)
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

  template <bool HasOneLevel>
  [[gnu::always_inline]] void runCmuxes(const RotationShape &key, const uint32_t *exponents) {
    int levels = HasOneLevel ? 1 : levelsOf(ring.mask.levels > ring.body.levels ? 0 : Parts - 1);
    const Complex *matrix = key.ggsws + part * half + thread;
    Points coefficients;
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      coefficients.at[t] = {own.accumulator[thread + t * size],
                            own.accumulator[thread + t * size + half]};
#pragma unroll
    for (int distance = 0; distance < Parts; ++distance)
      requestKey(matrix, 0, distance);
    unsigned exponent = exponents[0];
    for (int step = 1; step <= key.exponents(); ++step) {
      bool isLast = step == key.exponents();
      unsigned nextExponent = exponents[isLast ? 0 : step];
      unsigned advance = isLast ? 0 : ring.rows() * Parts * half;
      Points sums{};
      for (int level = 0; level < levels; ++level, ++round) {
        sync();
        Points x{};
        if (HasOneLevel || level < levelsOf(part)) {
          x = digitsOf(coefficients, exponent, level);
          forward(x);
        } else if (isEarly) {
          offer(x);
        }
        matrix += level + 1 == levels ? advance : 0;
        addLevel(sums, x, matrix, level + 1 < levels ? level + 1 : 0);
      }
      inverse(sums);
#pragma unroll
      for (int t = 0; t < pointCount; ++t) {
        Complex sum = coefficients.at[t] + sums.at[t];
        coefficients.at[t] = {own.accumulator[thread + t * size] = fraction(sum.re),
                              own.accumulator[thread + t * size + half] = fraction(sum.im)};
      }
      exponent = nextExponent;
    }
    awaitCopies();
  }

  /// For the digits of the team that is so far on. One that lacks the level offers zeros.
  void requestKey(const Complex *matrix, int level, int distance) {
    unsigned team = teamAfter(distance);
    int row = team * ring.mask.levels + (level < levelsOf(team) ? level : 0);
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      if (V_ASYNC)
        startCopy(&own.key[distance][t][thread], matrix + row * Parts * half + t * size);
      else
        held[V_ASYNC ? 0 : distance].at[t] = fetch(matrix + row * Parts * half + t * size);
  }

  /// The key is read, and the next asked for, while the other teams' digits are on their way.
  [[gnu::always_inline]] void addLevel(Points &sums, const Points &x, const Complex *nextMatrix,
                                       int nextLevel) {
    if (!isEarly)
      offer(x);
    awaitCopies();
#pragma unroll
    for (int distance = 0; distance < Parts; ++distance) {
      Points key = V_ASYNC ? pointsAt(own.key[distance]) : held[V_ASYNC ? 0 : distance];
      if (V_LATE == 0 || (V_LATE == 1 && distance == 0))
        requestKey(nextMatrix, nextLevel, distance);
      if (distance == 1)
        awaitOffers();
      Points other = distance == 0 ? x : pointsAt(offerOf(distance));
      if (isEarly && distance > 0)
        Pass(DegreeLog, passes - 1).split(other, twiddles[passes - 1]);
      addProducts(sums, other, key);
      if (V_LATE == 2 && distance == 1)
        requestKey(nextMatrix, nextLevel, 0);
      if (V_LATE > 0 && distance > 0)
        requestKey(nextMatrix, nextLevel, distance);
    }
  }

  /// Of (X^exponent - 1) times the polynomial.
  Points digitsOf(const Points &coefficients, unsigned exponent, int level) const {
    int baseLog = part + 1 < Parts ? ring.mask.baseLog : ring.body.baseLog;
    double base = powerOfTwo(baseLog), scale = powerOfTwo((level + 1) * baseLog);
    double coarse = shifter * base, both = coarse + shifter;
    // Where the thread's first coefficient comes from: in bytes, and with its sign on top.
    constexpr int signShift = 31 - DegreeLog;
    uint32_t bytes = (thread - exponent) * sizeof(double), sign = (thread - exponent) << signShift;
    auto digit = [&](double coefficient, uint32_t offset, unsigned distance) {
      auto bits = __builtin_bit_cast(uint64_t, own.accumulator[offset / sizeof(double)]);
      bits ^= uint64_t((sign + (distance << signShift)) & 1U << 31) << 32;
      double difference = __builtin_bit_cast(double, bits) - coefficient;
      // The nearest integer, less the nearest multiple of the base.
      return mulAdd(difference, scale, both - mulAdd(difference, scale, coarse)) - shifter;
    };
    Points x;
#pragma unroll
    for (int t = 0; t < pointCount; ++t) {
      uint32_t offset =
          (bytes + t * size * uint32_t(sizeof(double))) % uint32_t(sizeof own.accumulator);
      x.at[t] = {digit(coefficients.at[t].re, offset, t * size),
                 digit(coefficients.at[t].im, offset ^ half * sizeof(double), t * size + half)};
    }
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

  void forward(Points &x) const {
#pragma unroll
    for (int index = 0; index < passes; ++index) {
      if (isEarly && index + 1 == passes)
        offer(x);
      if (index > 0)
        trade(x, index - 1, index);
      Pass(DegreeLog, index).split(x, twiddles[index]);
    }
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
          send(teamAfter(Parts - distance),
               &own.traded[round % 2][distance - 1][isEarly ? t % 4 * 2 + t / 4 : t]
                          [isEarly ? thread ^ t / 4 : thread],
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

  const auto &offerOf(int distance) const {
    return IsSpread ? own.traded[round % 2][distance - 1]
                    : sharedOf(teamAfter(distance)).traded[round % 2][0];
  }

  Points pointsAt(const Complex (&all)[pointCount][size]) const {
    Points x;
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      x.at[t] = all[t][thread];
    return x;
  }

  const RingShape &ring;
  unsigned part, thread, round = 0;
  Shared &own;
  Twiddles twiddles[passes];
  Points held[V_ASYNC ? 1 : Parts];
};

} // namespace lutc::gpu
