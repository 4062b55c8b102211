#include "compiler/Calibration/Timing.h"

#include "compiler/Calibration/Rig.h"
#include "runtime/base/Parallel.h"
#include "runtime/model/Primes.h"

#include <algorithm>
#include <chrono>

namespace lutc {
namespace {

struct KeyShape {
  int smallDimension, degree, rank, maskLevels, bodyLevels, switchBits, switchLevels;
  RingBackend backend = RingBackend::Fft;
  /// Of a base-aware packing key, which comes with a private key switch; 0 for trace keys.
  int boxes = 0;
  /// Of the rotation key and the traces; for `ntt16`, its primes.
  int limbs = 1;
  RotationKind rotation = RotationKind::Ginx;
  int window = 0;
  KeySwitchKind keySwitch = KeySwitchKind::Product;
  int smallDegree = 1;
};

constexpr RingBackend fft = RingBackend::Fft, ntt = RingBackend::Ntt16;
using enum RotationKind;

constexpr auto shapes = std::to_array<KeyShape>({
    // Like those of real plans.
    {600, 256, 5, 1, 1, 16, 5},
    {640, 256, 6, 1, 1, 16, 7},
    {640, 256, 4, 2, 1, 32, 3},
    {620, 512, 3, 1, 1, 16, 6},
    {700, 512, 4, 1, 1, 32, 3},
    {640, 512, 2, 2, 2, 16, 4},
    {700, 512, 3, 2, 1, 32, 4},
    {740, 1024, 2, 1, 1, 32, 3},
    {680, 1024, 2, 2, 1, 16, 7},
    {640, 1024, 1, 2, 1, 16, 5},
    {800, 2048, 1, 1, 1, 32, 3},
    {860, 2048, 1, 1, 1, 32, 5},
    {780, 2048, 1, 2, 1, 32, 6},
    {520, 2048, 1, 3, 3, 32, 2},
    {600, 2048, 2, 1, 1, 16, 4},
    // A rotation's time is proportional to n, so a long ring can do with a short secret.
    {600, 4096, 1, 1, 1, 32, 4},
    {400, 4096, 1, 2, 2, 32, 5},
    {300, 8192, 1, 1, 1, 32, 3},
    {200, 8192, 1, 2, 2, 32, 4},
    {128, 16384, 1, 2, 1, 32, 3},
    {64, 32768, 1, 2, 1, 32, 1},
    // Keys of about 5, 10 and 20 MB, which find the size of the cache.
    {128, 256, 3, 1, 1, 16, 4},
    {128, 256, 5, 1, 1, 16, 3},
    {256, 512, 3, 1, 1, 16, 4},
    // Split keys.
    {512, 2048, 1, 2, 2, 32, 2, fft, 0, 2},
    {160, 1024, 3, 2, 2, 32, 2, fft, 0, 2},
    {128, 4096, 1, 3, 3, 32, 2, fft, 0, 3},
    // The exact back end.
    {600, 512, 2, 3, 2, 16, 5, ntt, 0, 2},
    {620, 512, 3, 1, 1, 16, 6, ntt, 0, 3},
    {256, 1024, 2, 2, 1, 32, 3, ntt, 0, 4},
    {512, 2048, 1, 1, 1, 32, 4, ntt, 0, 4},
    {128, 4096, 1, 2, 2, 32, 2, ntt, 0, 5},
    // Other kinds of rotation and of key switch.
    {500, 512, 3, 1, 1, 16, 4, fft, 0, 1, Unfolded, 2, KeySwitchKind::Lookup},
    {128, 2048, 1, 1, 1, 32, 4, fft, 0, 1, Unfolded, 4, KeySwitchKind::Seeded},
    {500, 2048, 1, 1, 1, 32, 4, fft, 0, 1, Automorphism, 16, KeySwitchKind::Lookup},
    {500, 1024, 2, 2, 1, 16, 5, fft, 0, 1, AutomorphismSparse, 16, KeySwitchKind::Seeded},
    {640, 512, 3, 1, 1, 16, 4, fft, 0, 1, Ginx, 0, KeySwitchKind::Lookup, 32},
    {768, 1024, 2, 1, 1, 32, 5, fft, 0, 1, Ginx, 0, KeySwitchKind::Lookup, 32},
    {816, 2048, 1, 1, 1, 32, 5, fft, 0, 1, Ginx, 0, KeySwitchKind::Lookup, 16},
    // The slower kinds of packing and of ring.
    {620, 512, 3, 1, 1, 16, 6, fft, 2},
    {620, 512, 3, 1, 1, 16, 6, fft, 8},
    {128, 512, 3, 1, 1, 16, 4, RingBackend::Fftw},
    {64, 2048, 1, 1, 1, 32, 4, RingBackend::Fftw},
});

/// Interference only ever adds time, but the very least of many times is seldom seen again.
constexpr double quantile = 0.25;

/// Times depend on the bases and the noise only under `ntt16`, where they set the halves of digits
/// and the primes, and for a key switch by lookup. Otherwise these are any that the runtime
/// accepts.
KeyParameters keysOf(const KeyShape &shape) {
  bool isExact = shape.backend == ntt;
  int baseLog = isExact && shape.limbs > 2 ? 14 : 8,
      switchBaseLog = 2 + (shape.keySwitch == KeySwitchKind::Lookup);
  Limbs limbs = shape.limbs > 1 && !isExact ? Limbs{shape.limbs, 2 * baseLog} : Limbs();
  double log2Sigma = isExact ? std::max(2 - log2NttModulus(shape.limbs), -62.0) : -8;
  PackingParameters packing{
      .backend = shape.backend, .gadget = {baseLog, shape.maskLevels + 1}, .limbs = limbs};
  GgswParameters ggsw{.backend = shape.backend,
                      .gadget = {baseLog, shape.maskLevels + 1},
                      .conversion = {8, shape.bodyLevels + 3},
                      .schemeSwitch = {baseLog, 2},
                      .limbs = limbs};
  if (shape.boxes > 0) {
    packing = {.gadget = {baseLog, 1}, .kind = PackingKind::BaseAware, .boxes = shape.boxes};
    ggsw = {.kind = GgswKind::KeySwitch,
            .gadget = {baseLog, shape.boxes / 2},
            .conversion = {baseLog, 1}};
  }
  return {.secrets = {{.rank = shape.rank, .degree = shape.degree, .log2Sigma = log2Sigma},
                      {.rank = shape.smallDimension / shape.smallDegree,
                       .degree = shape.smallDegree,
                       .log2Modulus = shape.switchBits,
                       .log2Sigma = -8}},
          .keySwitches = {{.from = 0,
                           .to = 1,
                           .gadget = {switchBaseLog, shape.switchLevels},
                           .kind = shape.keySwitch}},
          .rotations = {{.from = 1,
                         .to = 0,
                         .kind = shape.rotation,
                         .backend = shape.backend,
                         .mask = {baseLog, shape.maskLevels},
                         .body = {baseLog, shape.bodyLevels},
                         .limbs = limbs,
                         .window = shape.window}},
          .packings = {packing},
          .ggsws = {ggsw}};
}

/// The repeats of each kind of work on one shape.
class Repeats {
public:
  /// Runs each kind at least once.
  void sweep(const KeyShape &shape) {
    Rig rig(keysOf(shape));
    // Key switches and rotations take turns, as in a program, so each evicts the other's key.
    add(0, rig.switchKeys(rotationPassSize));
    add(1, rig.rotate(rotationPassSize));
    for (int i = 0; i < 3; ++i) {
      add(2, rig.switchKeys(1));
      add(3, rig.rotate(1));
    }
    if (shape.boxes > 0) {
      add(4, rig.pack(1, shape.boxes));
      return add(5, rig.makeBits(1));
    }
    // Only these rings are common enough to decide what the lesser operations cost.
    if (shape.rank * shape.degree > 4096 || shape.smallDimension < 512)
      return;
    add(4, rig.switchKeys(keySwitchPassSize));
    add(5, rig.pack(2, 4));
    add(6, rig.rotate(1, Rig::maxOutputs, 12));
    add(7, rig.pack(2, 16));
    add(8, rig.sum(Rig::maxOutputs, 2));
    add(9, rig.sum(32, 16));
    add(10, rig.runEmptyBatches(4096));
    add(11, rig.readInputs());
    add(12, rig.makeBits(Rig::maxBits));
    add(13, rig.followDiagram(6, 0));
    add(14, rig.followDiagram(0, 32));
  }

  void appendQuantiles(std::vector<Timing> &timings) {
    for (std::vector<Timing> &repeats : kinds) {
      std::ranges::sort(repeats, {}, &Timing::seconds);
      timings.push_back(repeats[size_t(quantile * double(repeats.size() - 1))]);
    }
  }

private:
  void add(size_t kind, Timing timing) {
    kinds.resize(std::max(kinds.size(), kind + 1));
    kinds[kind].push_back(std::move(timing));
  }

  std::vector<std::vector<Timing>> kinds;
};

} // namespace

std::vector<Timing> timeRuntime(const TimingOptions &options) {
  setThreadCount(1);
  auto start = std::chrono::steady_clock::now();
  auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };

  // Each sweep makes its keys anew. So only one set is in memory at a time, and a slow spell of the
  // machine spoils one repeat of many shapes rather than every repeat of one.
  std::array<Repeats, shapes.size()> repeats;
  int sweeps = 0;
  do {
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (options.progress)
        options.progress(std::min(elapsed() / options.seconds,
                                  (sweeps + double(i) / shapes.size()) / options.leastSweeps));
      if (options.withFftw || shapes[i].backend != RingBackend::Fftw)
        repeats[i].sweep(shapes[i]);
    }
    ++sweeps;
  } while (sweeps < options.leastSweeps || elapsed() / sweeps * (sweeps + 1) < options.seconds);

  std::vector<Timing> timings;
  for (Repeats &each : repeats)
    each.appendQuantiles(timings);
  return timings;
}

} // namespace lutc
