// Times the GPU's steps in batches of several sizes. The planner's costs for a GPU follow these.
// With an argument, it times only the steps whose names start with that.
#include "runtime/base/Error.h"
#include "runtime/gpu/Runner.h"
#include "runtime/gpu/Steps.h"

#include <chrono>
#include <cstdio>

using namespace lutc;
using namespace lutc::gpu;

namespace {

constexpr size_t batchSizes[]{1, 32, 66, 132, 264, 2112};
constexpr int dimension = 768;

/// No larger batch follows one that took this long.
constexpr std::chrono::milliseconds longEnough(15);

std::string wanted;

SecretParameters ringOf(int rank, int degree) { return {rank, degree, {}, 64, -50}; }

/// `record(recorder, keys, words)` adds one step, whose operands are random words.
template <class Record>
void time(const std::string &step, const std::string &shape, const KeyParameters &parameters,
          Record record) {
  const SecretParameters &ring = parameters.secrets[0];
  std::string name =
      step + " N=" + std::to_string(ring.degree) + " k=" + std::to_string(ring.rank) + " " + shape;
  if (!name.starts_with(wanted))
    return;
  Entropy entropy;
  GpuKeys keys(generateEvaluationKeys(generateSecretKeys(parameters, entropy), entropy));
  Recorder recorder;
  Address words = recorder.reserve(glweWords(ring));
  recorder.upload(
      glweWords(ring), [](std::span<Word> out, size_t row) { RandomStream({}, row).fill(out); },
      words);
  recorder.flush();
  record(recorder, keys, words);
  Runner runner;
  runner.load(std::move(recorder).finish(), std::end(batchSizes)[-1]);
  runner.run(0, 1, std::end(batchSizes)[-1]);
  runner.wait();

  std::printf("%-43s", name.c_str());
  for (size_t rows : batchSizes) {
    std::chrono::duration<double, std::micro> least = std::chrono::hours(1);
    for (int round = 0; round < 3; ++round) {
      auto start = std::chrono::steady_clock::now();
      runner.run(1, 2, rows);
      runner.wait();
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    std::printf(" %8.0f", least.count());
    if (least > longEnough)
      break;
  }
  std::printf("\n");
  std::fflush(stdout);
}

std::string shapeOf(int levels, int limbs) {
  return "levels=" + std::to_string(levels) + " limbs=" + std::to_string(limbs);
}

Gadget gadgetOf(int levels) { return {levels == 1 ? 23 : 36 / levels, levels}; }
Limbs limbsOf(int count) { return count == 1 ? Limbs() : Limbs{count, 12}; }

void timeRotation(int rank, int degree, int levels, int limbs = 1) {
  RotationParameters key{1, 0, {}, {}, gadgetOf(levels), gadgetOf(levels), limbsOf(limbs)};
  time("rotation", shapeOf(levels, limbs),
       {.secrets = {ringOf(rank, degree), {dimension, 1, {}, 32, -20}}, .rotations = {key}},
       [](Recorder &recorder, const GpuKeys &keys, Address words) {
         blindRotate(recorder, keys.rotations[0], std::array{Rotation{words, words}});
       });
}

void timeKeySwitch(int bits, int slices, Gadget gadget, KeySwitchKind kind) {
  time(kind == KeySwitchKind::Lookup ? "lookup" : "keyswitch",
       "levels=" + std::to_string(gadget.levels) + " q=" + std::to_string(bits) +
           " D=" + std::to_string(slices),
       {.secrets = {ringOf(1, 2048), {dimension / slices, slices, {}, bits, -14}},
        .keySwitches = {{0, 1, gadget, kind}}},
       [](Recorder &recorder, const GpuKeys &keys, Address words) {
         keySwitch(recorder, keys.keySwitches[0], words);
       });
}

void timeTrace(int rank, int degree, int levels, int limbs = 1) {
  time("trace", shapeOf(levels, limbs),
       {.secrets = {ringOf(rank, degree)},
        .packings = {{.gadget = gadgetOf(levels), .limbs = limbsOf(limbs)}}},
       [](Recorder &recorder, const GpuKeys &keys, Address words) {
         trace(recorder, keys.packings[0].trace, {&words, 1}, 1);
       });
}

void timeAll() {
  std::printf("%-43s", "microseconds for a batch of");
  for (size_t rows : batchSizes)
    std::printf(" %8zu", rows);
  std::printf("\n");
  for (auto [rank, degree] : {std::pair{1, 2048},
                              {2, 1024},
                              {4, 512},
                              {3, 512},
                              {2, 512},
                              {1, 1024},
                              {1, 4096},
                              {2, 2048},
                              {1, 8192}})
    for (int levels : {1, 2, 3})
      timeRotation(rank, degree, levels);
  timeRotation(1, 2048, 2, 2);
  timeRotation(2, 1024, 2, 3);
  for (KeySwitchKind kind : {KeySwitchKind::Product, KeySwitchKind::Lookup})
    for (int slices : {1, 16}) {
      timeKeySwitch(16, slices, {4, 3}, kind);
      timeKeySwitch(32, slices, {4, 3}, kind);
      timeKeySwitch(32, slices, {2, 9}, kind);
    }
  for (auto [rank, degree] : {std::pair{1, 2048}, {2, 1024}, {4, 512}, {1, 4096}})
    for (int levels : {1, 3})
      timeTrace(rank, degree, levels);
  timeTrace(1, 2048, 3, 2);
}

} // namespace

int main(int argc, char **argv) {
  wanted = argc > 1 ? argv[1] : "";
  try {
    timeAll();
  } catch (const Error &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
