#include "compiler/Calibration/Rig.h"

#include "runtime/model/KeySize.h"

#include <cassert>
#include <ctime>

namespace lutc {
namespace {

static_assert(rotationPassSize == CpuBackend::rotationGroup &&
              keySwitchPassSize == CpuBackend::keySwitchGroup);

/// The first slots hold inputs.
constexpr uint32_t inputCount = 64, firstSlot = inputCount;

/// Leaves out the time that other processes had the processor.
double threadSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

PreparedKeys randomKeys(const KeyParameters &keys) {
  auto randomKey = [](uint64_t bytes) {
    std::vector<SeededKey> one(1);
    one[0].bodies.resize(bytes);
    RandomStream(Seed{1}, 0).fill<uint8_t>(one[0].bodies);
    return one;
  };
  const SecretParameters &ring = keys.secrets[0], &small = keys.secrets[1];
  return prepareKeys({.parameters = keys,
                      .keySwitches = randomKey(keySwitchBodyBytes(
                          ring, small, keys.keySwitches[0].gadget, keys.keySwitches[0].kind)),
                      .rotations = randomKey(rotationBodyBytes(small, ring, keys.rotations[0])),
                      .packings = randomKey(packingBodyBytes(ring, keys.packings[0])),
                      .conversions = randomKey(conversionBodyBytes(ring, keys.ggsws[0])),
                      .schemeSwitches = randomKey(schemeSwitchBodyBytes(ring, keys.ggsws[0])),
                      .zeros = randomKey(zeroBodyBytes(ring))});
}

} // namespace

Rig::Rig(const KeyParameters &parameters)
    : keys(randomKeys(parameters)), entry{.slot_count = inputCount + maxOutputs,
                                          .selector_count = keySwitchPassSize,
                                          .table_count = rotationPassSize,
                                          .bit_count = maxBits},
      bodies(inputCount), parameter{.words = bodies, .seed = Seed{2}}, row{{&parameter, 1}},
      backend(entry, keys, {}, 1) {
  RandomStream(Seed{3}, 0).fill<Torus>(bodies);
  readInputs();
}

Timing Rig::readInputs() {
  std::vector<Words> jobs(inputCount);
  for (uint32_t i = 0; i < inputCount; ++i)
    jobs[i] = {i, 0, i};
  return runStage(LUTC_STAGE_INPUT, jobs, {.inputs = inputCount});
}

Timing Rig::makeBits(uint32_t count) {
  assert(count <= maxBits);
  std::vector<Words> jobs(count);
  for (uint32_t i = 0; i < count; ++i) {
    jobs[i] = {i};
    for (int level = 0; level < keys.parameters.ggsws[0].gadget.levels; ++level)
      jobs[i].push_back(i + level * maxBits);
  }
  return runStage(LUTC_STAGE_GGSW, jobs, {.ggsws = double(count)});
}

Timing Rig::followDiagram(uint32_t levels, uint32_t turns) {
  uint32_t leaves = 1 << levels;
  Words job{levels + turns, turns, leaves - 1, 0, leaves, 0}, nodes;
  for (uint32_t bit = 0; bit < levels + turns; ++bit)
    job.push_back(bit % maxBits);
  job.insert(job.end(), turns, 1);
  uint32_t nextLeaf = 0;
  auto grow = [&](auto &self, uint32_t level) -> uint32_t {
    if (level == 0)
      return ~nextLeaf++;
    uint32_t low = self(self, level - 1), high = self(self, level - 1);
    nodes.insert(nodes.end(), {level - 1, low, high});
    return nodes.size() / 3 - 1;
  };
  grow(grow, levels);
  job.insert(job.end(), nodes.begin(), nodes.end());
  for (uint32_t leaf = 0; leaf < leaves; ++leaf)
    job.insert(job.end(), {LUTC_LEAF_LWE, leaf % inputCount, 0});
  // It is neither kept nor extracted from.
  job.insert(job.end(), {0, 0});
  return runStage(LUTC_STAGE_DIAGRAM, {job},
                  {.diagrams = 1, .cmuxes = leaves - 1.0 + turns, .leaves = double(leaves)});
}

Timing Rig::switchKeys(uint32_t count) {
  assert(count <= entry.selector_count);
  uint32_t copy = addList({0, 1});
  std::vector<Words> jobs(count);
  for (uint32_t i = 0; i < count; ++i)
    jobs[i] = {i, copy, i};
  return runStage(
      LUTC_STAGE_KEY_SWITCH, jobs,
      {.keySwitches = {double(count)}, .terms = double(count), .outputs = double(count)});
}

Timing Rig::rotate(uint32_t count, uint32_t extractions, uint32_t taps) {
  assert(count <= entry.selector_count && count * extractions <= maxOutputs);
  std::vector<uint64_t> pairs;
  for (uint64_t tap = 0; tap < taps; ++tap)
    pairs.insert(pairs.end(), {tap * keys.parameters.secrets[0].degree / taps, tap % 3 + 1});
  uint32_t tapList = addList(pairs), table = addList({bodies.begin(), bodies.begin() + 16});
  std::vector<Words> jobs(count);
  for (uint32_t i = 0; i < count; ++i) {
    jobs[i] = {i, 1, table, extractions};
    for (uint32_t j = 0; j < extractions; ++j)
      jobs[i].insert(jobs[i].end(), {firstSlot + i * extractions + j, tapList});
  }
  size_t outputs = size_t{count} * extractions;
  return runStage(
      LUTC_STAGE_ROTATE, jobs,
      {.rotations = {double(count)}, .taps = double(outputs) * taps, .outputs = double(outputs)});
}

Timing Rig::pack(uint32_t count, uint32_t boxes) {
  assert(count <= entry.table_count);
  std::vector<Words> jobs(count);
  for (uint32_t i = 0; i < count; ++i) {
    jobs[i] = {i, boxes, boxes};
    for (uint32_t j = 0; j < boxes; ++j)
      jobs[i].push_back((i * boxes + j) % inputCount);
  }
  Timing timing = runStage(LUTC_STAGE_PACK, jobs,
                           {.packings = double(count), .packedEntries = double(count) * boxes});
  timing.boxes = int(boxes);
  return timing;
}

Timing Rig::sum(uint32_t count, uint32_t terms) {
  assert(count <= maxOutputs);
  // A weight of 1 needs no multiplication, and about half of a program's weights are 1 or -1.
  std::vector<uint64_t> numbers{0};
  for (uint32_t j = 0; j < terms; ++j)
    numbers.push_back(j % 2 ? 4 : 1);
  uint32_t weights = addList(numbers);
  std::vector<Words> jobs(count);
  for (uint32_t i = 0; i < count; ++i) {
    jobs[i] = {LUTC_LINEAR_SUM, 0, firstSlot + i, weights};
    for (uint32_t j = 0; j < terms; ++j)
      jobs[i].push_back((i * terms + j) % inputCount);
  }
  return runStage(LUTC_STAGE_LINEAR, jobs,
                  {.terms = double(count) * terms, .outputs = double(count)});
}

Timing Rig::runEmptyBatches(uint32_t count) { return run({0}, {}, count); }

uint32_t Rig::addList(const std::vector<uint64_t> &items) {
  uint32_t position = constants.size();
  constants.push_back(items.size());
  constants.insert(constants.end(), items.begin(), items.end());
  return position;
}

Timing Rig::runStage(lutc_stage_kind kind, const std::vector<Words> &jobs, const BatchWork &work) {
  constexpr size_t headWords = 4;
  Words stage{kind, 0, uint32_t(jobs.size())};
  stage.resize(headWords + jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    stage[headWords + i] = stage.size();
    stage.insert(stage.end(), jobs[i].begin(), jobs[i].end());
  }
  stage[headWords - 1] = stage.size();
  stage.insert(stage.begin(), 1);
  return run(stage, work, 1);
}

Timing Rig::run(const Words &batch, const BatchWork &work, uint32_t repeats) {
  Timing timing{.keys = keys.parameters};
  for (uint32_t i = 0; i < repeats; ++i)
    timing.work.add(work, 1);
  double start = threadSeconds();
  backend.begin({}, {&row, 1});
  for (uint32_t i = 0; i < repeats; ++i)
    backend.runBatch({batch.data(), constants.data()});
  backend.finish();
  timing.seconds = threadSeconds() - start;
  return timing;
}

} // namespace lutc
