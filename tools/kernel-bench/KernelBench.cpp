// Times the runtime's primitives on one thread. The `each` column is seconds for one ciphertext.
#include "runtime/base/Parallel.h"
#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/Ggsw.h"
#include "runtime/bootstrap/Packing.h"
#include "runtime/bootstrap/Rotation.h"
#include "runtime/core/KeySwitch.h"
#include "runtime/model/Security.h"

#include <algorithm>
#include <benchmark/benchmark.h>

using namespace lutc;

namespace {

SecretParameters secretOf(int64_t rank, int64_t degree, int64_t log2Modulus) {
  return secureSecret(int(rank), int(degree), int(log2Modulus)).value();
}

/// The time does not depend on the base, so this takes any that fits.
Gadget gadgetOf(int64_t levels, int bits) { return {bits / int(levels), int(levels)}; }

KeyParameters bootstrapKeys(int64_t n, int64_t degree, int64_t rank, int64_t levels,
                            RingBackend backend = RingBackend::Fft) {
  Gadget gadget = gadgetOf(levels, 24);
  return {.secrets = {secretOf(rank, degree, 64), secretOf(n, 1, 32)},
          .rotations = {{1, 0, RotationKind::Ginx, backend, gadget, gadget}}};
}

SeededKeys seededKeys(const KeyParameters &parameters) {
  Entropy entropy;
  return generateEvaluationKeys(generateSecretKeys(parameters, entropy), entropy);
}

/// A benchmark's function is entered many times, and making keys takes longer than using them.
const PreparedKeys &keysFor(const KeyParameters &parameters) {
  static PreparedKeys keys;
  if (keys.parameters != parameters)
    keys = prepareKeys(seededKeys(parameters));
  return keys;
}

std::vector<std::vector<Torus>> randomCiphertexts(size_t count, size_t words) {
  std::vector ciphertexts(count, std::vector<Torus>(words));
  RandomStream stream(Entropy().nextSeed(), 0);
  for (std::vector<Torus> &ciphertext : ciphertexts)
    stream.fill<Torus>(ciphertext);
  return ciphertexts;
}

void reportEach(benchmark::State &state, size_t batch) {
  using benchmark::Counter;
  state.counters["each"] =
      Counter(double(batch), Counter::Flags(Counter::kIsIterationInvariantRate | Counter::kInvert));
}

template <KeySwitchKind Kind, int Degree>
void timeKeySwitch(benchmark::State &state) {
  const KeySwitchKey &key =
      keysFor({.secrets = {secretOf(state.range(0), 1, 64),
                           secretOf(state.range(1) / Degree, Degree, state.range(2))},
               .keySwitches = {{0, 1, gadgetOf(state.range(3), 16), Kind}}})
          .keySwitches[0];
  size_t batch = state.range(4);
  auto in = randomCiphertexts(batch, lweWords(key.from));
  auto out = randomCiphertexts(batch, lweWords(key.to));
  std::vector<KeySwitchJob> jobs(batch);
  for (size_t i = 0; i < batch; ++i)
    jobs[i] = {out[i], in[i]};
  KeySwitchScratch scratch(key);
  while (state.KeepRunning())
    keySwitch(jobs, key, scratch);
  reportEach(state, batch);
}

template <RingBackend Backend, RotationKind Kind = RotationKind::Ginx>
void timeRotation(benchmark::State &state) {
  KeyParameters parameters =
      bootstrapKeys(state.range(0), state.range(1), state.range(2), state.range(3), Backend);
  parameters.rotations[0].kind = Kind;
  parameters.rotations[0].window = Kind == RotationKind::UnfoldedSpectra ? 2 : 0;
  const RotationKey &key = keysFor(parameters).rotations[0];
  size_t batch = state.range(4);
  auto in = randomCiphertexts(batch, lweWords(key.from));
  auto out = randomCiphertexts(batch, key.ggsws.ring->glweWords());
  auto boxes = randomCiphertexts(batch, 16);
  std::vector<RotationJob> jobs(batch);
  for (size_t i = 0; i < batch; ++i)
    jobs[i] = {out[i], in[i], boxes[i], {}};
  RotationScratch scratch(key);
  while (state.KeepRunning())
    blindRotate(jobs, key, scratch);
  reportEach(state, batch);
}

/// A key switch, a rotation and an extraction, whose keys push each other out of the cache.
void timeBootstrap(benchmark::State &state) {
  KeyParameters parameters = bootstrapKeys(state.range(0), state.range(1), state.range(2), 1);
  parameters.secrets[1] = secretOf(state.range(0) / 32, 32, state.range(3));
  parameters.keySwitches = {{0, 1, gadgetOf(state.range(4), 16), KeySwitchKind::Lookup}};
  const PreparedKeys &keys = keysFor(parameters);
  std::vector<Torus> large = randomCiphertexts(1, lweWords(parameters.secrets[0]))[0];
  std::vector<Torus> small(lweWords(parameters.secrets[1])), boxes = randomCiphertexts(1, 16)[0];
  std::vector<Torus> rotated(keys.rotations[0].ggsws.ring->glweWords());
  KeySwitchScratch switchScratch(keys.keySwitches[0]);
  RotationScratch rotationScratch(keys.rotations[0]);
  while (state.KeepRunning()) {
    keySwitch(std::array{KeySwitchJob{small, large}}, keys.keySwitches[0], switchScratch);
    blindRotate(std::array{RotationJob{rotated, small, boxes, {}}}, keys.rotations[0],
                rotationScratch);
    extract(large, rotated, std::array{Tap{}});
  }
  reportEach(state, 1);
}

/// One bit from LWE to GGSW, under the keys that the composable plan of a 12-bit table has.
void timeCircuitBootstrap(benchmark::State &state) {
  constexpr size_t levels = 2;
  const PreparedKeys &keys =
      keysFor({.secrets = {secretOf(2, 1024, 64), secretOf(23, 32, 32)},
               .keySwitches = {{0, 1, {3, 5}, KeySwitchKind::Lookup}},
               .rotations = {{1, 0, RotationKind::Ginx, RingBackend::Fft, {12, 3}, {14, 2}}},
               .ggsws = {{0, GgswKind::Trace, RingBackend::Fft, {8, levels}, {8, 5}, {14, 3}}}});
  const GgswKey &key = keys.ggsws[0];
  auto large = randomCiphertexts(levels, lweWords(key.secret));
  std::vector<LweView> views(large.begin(), large.end());
  std::vector<Torus> small(lweWords(keys.rotations[0].from)), rotated(key.ring->glweWords());
  std::vector<Torus> boxes = randomCiphertexts(1, 2 * levels)[0];
  Buffer bit(key.ring->matrixBytes(key.gadget()));
  KeySwitchScratch switchScratch(keys.keySwitches[0]);
  RotationScratch rotationScratch(keys.rotations[0]);
  GgswScratch ggswScratch(key);
  while (state.KeepRunning()) {
    keySwitch(std::array{KeySwitchJob{small, large[0]}}, keys.keySwitches[0], switchScratch);
    blindRotate(std::array{RotationJob{rotated, small, boxes, {}, levels}}, keys.rotations[0],
                rotationScratch);
    for (size_t level = 0; level < levels; ++level)
      extract(large[level], rotated, std::array{Tap{int64_t(level)}});
    makeGgsw(bit.data(), views, key, ggswScratch);
  }
  reportEach(state, 1);
}

template <PackingKind Kind>
void timePacking(benchmark::State &state) {
  int boxes = int(state.range(3));
  const PackingKey &key = keysFor({.secrets = {secretOf(state.range(1), state.range(0), 64)},
                                   .packings = {{0, RingBackend::Fft, gadgetOf(state.range(2), 24),
                                                 Kind, Kind == PackingKind::Trace ? 0 : boxes}}})
                              .packings[0];
  auto in = randomCiphertexts(boxes, lweWords(key.secret));
  std::vector<LweView> entries(in.begin(), in.end());
  std::vector<Torus> out(key.secret.dimension() + key.secret.degree);
  PackingScratch scratch(key);
  while (state.KeepRunning())
    pack(out, entries, boxes, key, scratch);
  reportEach(state, 1);
}

void timeExtraction(benchmark::State &state) {
  size_t degree = state.range(0);
  std::vector<Torus> in = randomCiphertexts(1, 2 * degree)[0], out(degree + 1);
  std::vector<Tap> taps(state.range(1), {int64_t(degree / 2), 3});
  while (state.KeepRunning())
    extract(out, in, taps);
  reportEach(state, 1);
}

KeyParameters typicalKeys() {
  KeyParameters parameters = bootstrapKeys(832, 2048, 1, 1);
  parameters.secrets[1] = secretOf(26, 32, 32);
  parameters.keySwitches = {{0, 1, {3, 5}, KeySwitchKind::Lookup}};
  return parameters;
}

void timeKeyGeneration(benchmark::State &state) {
  while (state.KeepRunning())
    benchmark::DoNotOptimize(seededKeys(typicalKeys()));
}

void timeKeyPreparation(benchmark::State &state) {
  SeededKeys seeded = seededKeys(typicalKeys());
  while (state.KeepRunning())
    benchmark::DoNotOptimize(prepareKeys(seeded));
}

using Shapes = std::vector<std::vector<int64_t>>;

/// Registers each shape, followed by each value of the last argument if there are any.
void add(const char *name, void (*function)(benchmark::State &),
         const std::vector<std::string> &argumentNames = {}, const Shapes &shapes = {},
         const std::vector<int64_t> &lastValues = {}) {
  auto *family = benchmark::RegisterBenchmark(name, function)->Unit(benchmark::kMillisecond);
  family->ArgNames(argumentNames);
  // Other work on the machine only ever adds time.
  family->ComputeStatistics(
      "min", [](const std::vector<double> &times) { return std::ranges::min(times); });
  for (std::vector<int64_t> shape : shapes) {
    if (lastValues.empty())
      family->Args(shape);
    shape.push_back(0);
    for (int64_t value : lastValues) {
      shape.back() = value;
      family->Args(shape);
    }
  }
}

} // namespace

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  setThreadCount(1);
  lutc_register_fftw();

  add("bootstrap", timeBootstrap, {"n", "N", "k", "bits", "levels"},
      {{832, 2048, 1, 32, 5}, {768, 1024, 2, 32, 5}, {640, 512, 3, 16, 4}});
  add("circuitBootstrap", timeCircuitBootstrap);
  using enum KeySwitchKind;
  for (auto [name, function] : {std::pair{"keySwitch", &timeKeySwitch<Product, 1>},
                                {"keySwitchLookup", &timeKeySwitch<Lookup, 1>},
                                {"keySwitchRing", &timeKeySwitch<Lookup, 32>}})
    add(name, function, {"kN", "n", "bits", "levels", "batch"},
        {{1536, 640, 16, 4}, {2048, 832, 32, 5}, {4096, 960, 32, 6}}, {1, 16});
  add("rotation", timeRotation<RingBackend::Fft>, {"n", "N", "k", "levels", "batch"},
      {{600, 256, 6, 1},
       {600, 512, 2, 2},
       {600, 512, 3, 1},
       {700, 512, 4, 1},
       {750, 1024, 2, 1},
       {750, 1024, 2, 2},
       {850, 2048, 1, 1},
       {850, 2048, 1, 2},
       {850, 2048, 1, 3},
       {850, 2048, 2, 1},
       {950, 4096, 1, 1},
       {950, 4096, 1, 2},
       {1000, 8192, 1, 2},
       {1000, 16384, 1, 2},
       {1000, 32768, 1, 2}},
      {1, 8});
  add("rotationUnfolded", timeRotation<RingBackend::Fft, RotationKind::UnfoldedSpectra>,
      {"n", "N", "k", "levels", "batch"},
      {{600, 512, 3, 1},
       {750, 1024, 2, 1},
       {750, 1024, 2, 2},
       {850, 2048, 1, 1},
       {850, 2048, 1, 2},
       {850, 2048, 1, 3},
       {950, 4096, 1, 1}},
      {1, 8});
  add("rotationFftw", timeRotation<RingBackend::Fftw>, {"n", "N", "k", "levels", "batch"},
      {{600, 512, 3, 1}, {850, 2048, 1, 1}}, {1, 8});
  add("rotationNtt16", timeRotation<RingBackend::Ntt16>, {"n", "N", "k", "levels", "batch"},
      {{600, 512, 2, 2},
       {600, 512, 3, 1},
       {750, 1024, 2, 1},
       {850, 2048, 1, 1},
       {850, 2048, 1, 2},
       {950, 4096, 1, 1}},
      {1, 8});
  add("packing", timePacking<PackingKind::Trace>, {"N", "k", "levels", "boxes"},
      {{512, 3, 2}, {1024, 2, 2}, {2048, 1, 1}, {2048, 1, 2}, {2048, 1, 3}, {4096, 1, 2}}, {4, 16});
  add("packingBaseAware", timePacking<PackingKind::BaseAware>, {"N", "k", "levels", "boxes"},
      {{512, 3, 1}, {1024, 2, 1}, {2048, 1, 1}, {2048, 1, 2}, {4096, 1, 1}}, {4, 16});
  add("extraction", timeExtraction, {"N", "taps"}, {{2048}}, {1, 16});
  add("keyGeneration", timeKeyGeneration);
  add("keyPreparation", timeKeyPreparation);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
