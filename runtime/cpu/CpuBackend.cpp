#include "runtime/cpu/CpuBackend.h"

#include "runtime/base/Parallel.h"
#include "runtime/cpu/Footprint.h"
#include "runtime/ring/Loops.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace lutc {
namespace {

/// Rows run together until their ciphertexts take this much memory.
constexpr size_t rowMemoryBytes = size_t(256) << 20;
/// Enough full groups for each thread that a slow one holds up the others only briefly.
constexpr size_t rowsPerThread = 32;
/// Sums are cut into strips of about this many words, so that their operands stay in the cache.
constexpr size_t stripWords = 256;
/// Below about this many terms, waking other threads costs more than it saves.
constexpr size_t parallelTerms = 128;
/// Batches gather in the queue until each thread has so many tasks.
constexpr size_t queuedPerThread = 64;

size_t divideUp(size_t a, size_t b) { return (a + b - 1) / b; }

} // namespace

size_t groupCount(size_t jobs, size_t limit, size_t threads) {
  return std::min(jobs, divideUp(jobs, limit * threads) * threads);
}

CpuBackend::CpuBackend(const lutc_entry &entry, const PreparedKeys &keys,
                       std::span<const Column> resultColumns, size_t expectedRows)
    : keys(keys), results(resultColumns, keys) {
  CellWords words(keys.parameters);
  slots = {entry.slot_count, words.slot};
  selectors = {entry.selector_count, words.selector};
  tables = {entry.table_count, words.table};
  bits.cellsPerRow = entry.bit_count;
  for (const GgswKey &key : keys.ggsws)
    bits.cellWords = std::max(bits.cellWords, key.ring->matrixBytes(key.gadget()) / sizeof(Torus));
  size_t threads = threadCount();
  size_t rowWords = slots.rowWords() + selectors.rowWords() + tables.rowWords() + bits.rowWords() +
                    results.layout.wholeWords;
  size_t fitting = rowMemoryBytes / sizeof(Torus) / std::max<size_t>(rowWords, 1);
  if (fitting > threads)
    fitting -= fitting % threads;
  capacity = std::max<size_t>(1, std::min({expectedRows, fitting, rowsPerThread * threads}));
  for (Pool *pool : {&slots, &selectors, &tables, &bits}) {
    pool->memory = Buffer(capacity * pool->rowWords() * sizeof(Torus));
    // Its pages are then in place before the first row.
    std::fill_n(pool->memory.data(), pool->memory.size(), std::byte());
  }
  firstCells = {0, results.layout.digits + slots.cellsPerRow, selectors.cellsPerRow,
                tables.cellsPerRow, bits.cellsPerRow};
  std::partial_sum(firstCells.begin(), firstCells.end(), firstCells.begin());
  queue = TaskQueue(capacity * firstCells.back());
  addWorkers();
}

void CpuBackend::addWorkers() {
  size_t words = std::max(keySwitchGroup * slots.cellWords, rotationGroup * tables.cellWords);
  while (workers.size() < size_t(threadCount()))
    workers.push_back({CpuPrimitives(keys), std::vector<Torus>(words)});
}

void CpuBackend::begin(std::span<Ciphertexts> stored, std::span<const RowInputs> given) {
  addWorkers();
  queue.clear();
  waitingStages.clear();
  keySwitchCount = 0;
  rows = given;
  results.begin(stored);
}

Torus *CpuBackend::lwe(size_t row, uint32_t index) {
  if (index < results.layout.digits)
    return results.digit(row, index);
  return slots.cell(row, index - results.layout.digits, 0).data();
}

std::byte *CpuBackend::bit(size_t row, uint32_t index) {
  return reinterpret_cast<std::byte *>(bits.cell(row, index, 0).data());
}

void CpuBackend::gather(Worker &worker, size_t row, abi::Words operands,
                        const SecretParameters &under) {
  for (uint32_t operand : operands)
    worker.entries.emplace_back(lwe(row, operand), lweWords(under));
}

void CpuBackend::sumTerms(Torus *out, size_t row, const abi::Terms &terms, size_t first,
                          size_t last, size_t body) {
  std::fill(out + first, out + last, 0);
  if (first <= body && body < last)
    out[body] = terms.constant;
  for (size_t i = 0; i < terms.weights.size(); ++i)
    addMultiple({out + first, out + last}, lwe(row, terms.operands[i]) + first, terms.weights[i]);
}

void CpuBackend::runLinearJob(Task task, size_t first, size_t last) {
  abi::LinearJob job{task.job};
  size_t body = secret(job.secret).dimension();
  last = std::min(last, body + 1);
  if (first >= last)
    return;
  Torus *out = lwe(task.row, job.output);
  if (job.kind == LUTC_LINEAR_SUM) {
    sumTerms(out, task.row, {job.in}, first, last, body);
    return;
  }
  if (job.kind == LUTC_LINEAR_HALVE) {
    const Torus *in = lwe(task.row, job.in.word());
    std::transform(in + first, in + last, out + first, [](Torus word) { return word >> 1; });
    return;
  }
  auto value = static_cast<Torus>(int64_t(rows[task.row].publicSlots[job.in.word()]));
  std::fill(out + first, out + last, 0);
  if (job.kind == LUTC_LINEAR_SCALE)
    addMultiple({out + first, out + last}, lwe(task.row, job.in.word()) + first, value);
  else if (last > body)
    out[body] = value * job.in.list().front();
}

void CpuBackend::noteCells(const abi::Stage &stage, Task task) {
  size_t levels =
      stage.kind() == LUTC_STAGE_GGSW ? keys.ggsws[stage.key()].parameters.gadget.levels : 0;
  auto note = [&](Access access, CellKind kind, uint32_t index) {
    size_t cell = task.row * firstCells.back() + firstCells[size_t(kind)] + index;
    access == Access::Read ? queue.reads(cell) : queue.writes(cell);
  };
  forEachCell(stage.kind(), task.job, levels, std::ref(note));
}

// Each word of a sum depends only on the same word of its operands. So a thread can take one strip
// of words through all the jobs, however they depend on each other.
void CpuBackend::addLinearStage(const abi::Stage &stage) {
  size_t words = slots.cellWords;
  size_t strips = stage.size() < parallelTerms ? 1 : std::max<size_t>(1, words / stripWords);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < stage.jobCount(); ++i)
      noteCells(stage, {stage.job(i), row});
    queue.add(strips, [=, this](size_t strip, int) {
      for (size_t i = 0; i < stage.jobCount(); ++i)
        runLinearJob({stage.job(i), row}, words * strip / strips, words * (strip + 1) / strips);
    });
  }
}

template <size_t Limit, class Body>
void CpuBackend::forEachGroup(const abi::Stage &stage, Body body) {
  size_t total = stage.jobCount() * rows.size();
  size_t groups = groupCount(total, Limit, threadCount());
  for (size_t group = 0; group < groups; ++group) {
    std::array<Task, Limit> tasks;
    size_t first = total * group / groups, count = total * (group + 1) / groups - first;
    // Row by row, so that jobs with one selector stay neighbours.
    for (size_t i = 0; i < count; ++i) {
      size_t job = (first + i) % stage.jobCount();
      tasks[i] = {stage.job(job), (first + i) / stage.jobCount(), keySwitchCount + job};
      noteCells(stage, tasks[i]);
    }
    queue.add(1, [=, this, key = stage.key()](size_t, int index) {
      workers[index].entries.clear();
      (this->*body)(std::span(tasks).first(count), key, workers[index]);
    });
  }
}

void CpuBackend::forEachJob(const abi::Stage &stage, JobRunner run) {
  for (size_t row = 0; row < rows.size(); ++row)
    for (size_t i = 0; i < stage.jobCount(); ++i) {
      Task task{stage.job(i), row};
      noteCells(stage, task);
      queue.add(1, [=, this, key = stage.key()](size_t, int index) {
        workers[index].entries.clear();
        (this->*run)(task, key, workers[index]);
      });
    }
}

void CpuBackend::readInput(Task task, size_t under, Worker &worker) {
  abi::InputJob job{task.job};
  readLwe({lwe(task.row, job.output), lweWords(secret(under))},
          rows[task.row].parameters[job.parameter], job.index, secret(under), worker.group);
}

void CpuBackend::switchKeys(std::span<const Task> tasks, size_t key, Worker &worker) {
  const KeySwitchKey &prepared = keys.keySwitches[key];
  size_t words = lweWords(prepared.from);
  std::array<KeySwitchJob, keySwitchGroup> jobs;
  for (size_t i = 0; i < tasks.size(); ++i) {
    abi::KeySwitchJob job{tasks[i].job};
    Torus *sum = &worker.group[i * words];
    sumTerms(sum, tasks[i].row, job.terms, 0, words, words - 1);
    KeySwitchSalt(tasks[i].serial, prepared.gadget).addTo({sum, words}, prepared.from);
    jobs[i] = {.out = selectors.cell(tasks[i].row, job.selector, lweWords(prepared.to)),
               .in = {sum, words}};
  }
  worker.primitives.keySwitch(key, {jobs.data(), tasks.size()});
}

void CpuBackend::packTable(Task task, size_t key, Worker &worker) {
  abi::PackJob job{task.job};
  const SecretParameters &ring = keys.packings[key].secret;
  gather(worker, task.row, job.entries, ring);
  worker.primitives.pack(key, tables.cell(task.row, job.table, glweWords(ring)), worker.entries,
                         job.boxes);
}

void CpuBackend::rotateTables(std::span<const Task> tasks, size_t key, Worker &worker) {
  const RotationKey &prepared = keys.rotations[key];
  size_t words = glweWords(prepared.to);
  std::array<RotationJob, rotationGroup> jobs;
  for (size_t i = 0; i < tasks.size(); ++i) {
    abi::RotateJob job{tasks[i].job};
    jobs[i].out = {&worker.group[i * words], words};
    jobs[i].selector = selectors.cell(tasks[i].row, job.selector, lweWords(prepared.from));
    if (job.isClear()) {
      jobs[i].stride = job.stride;
      jobs[i].boxes = job.boxes();
    } else {
      jobs[i].encryptedTable = tables.cell(tasks[i].row, job.table, words);
    }
  }
  worker.primitives.blindRotate(key, {jobs.data(), tasks.size()});
  for (size_t i = 0; i < tasks.size(); ++i)
    extractAll(tasks[i].row, abi::RotateJob{tasks[i].job}.extracts, jobs[i].out,
               lweWords(prepared.to), worker);
}

void CpuBackend::multiply(Task task, size_t key, Worker &worker) {
  abi::ProductJob job{task.job};
  const SecretParameters &ring = keys.ggsws[key].secret;
  gather(worker, task.row, job.left, ring);
  gather(worker, task.row, job.right, ring);
  std::span<const LweView> operands = worker.entries;
  GlweRef out = std::span(worker.group).first(glweWords(ring));
  worker.primitives.tensorProduct(key, out, operands.first(job.pairs), operands.last(job.pairs),
                                  int(job.bits));
  extractAll(task.row, job.extracts, out, lweWords(ring), worker);
}

void CpuBackend::extractAll(size_t row, const abi::Extracts &extracts, GlweView from, size_t words,
                            Worker &worker) {
  extracts.forEach([&](uint32_t output, abi::List pairs) {
    worker.taps.clear();
    for (size_t j = 0; j < pairs.size(); j += 2)
      worker.taps.push_back({.position = int64_t(pairs[j]), .weight = int64_t(pairs[j + 1])});
    extract({lwe(row, output), words}, from, worker.taps);
  });
}

void CpuBackend::readInputBit(Task task, size_t key, Worker &worker) {
  abi::InputJob job{task.job};
  worker.primitives.readGgsw(key, bit(task.row, job.output),
                             rows[task.row].parameters[job.parameter], job.index);
}

void CpuBackend::makeBit(Task task, size_t key, Worker &worker) {
  abi::GgswJob job{task.job};
  const GgswKey &prepared = keys.ggsws[key];
  gather(worker, task.row, job.in.words(prepared.parameters.gadget.levels), prepared.secret);
  worker.primitives.makeGgsw(key, bit(task.row, job.bit), worker.entries);
}

GlweView CpuBackend::leaf(size_t row, const abi::DiagramJob &job, size_t index,
                          const SecretParameters &ring, GlweRef spare) {
  switch (abi::DiagramJob::Leaf given = job.leaf(index); given.kind) {
  case LUTC_LEAF_CLEAR:
    std::ranges::fill(spare, 0);
    std::ranges::transform(job.topsOf(given), &spare[ring.dimension()],
                           [](std::byte top) { return Torus(top) << 56; });
    return spare;
  case LUTC_LEAF_PUBLIC:
    std::ranges::fill(spare, 0);
    abi::fillPublicLeaf(&spare[ring.dimension()], job.in.listAt(given.first),
                        rows[row].publicSlots);
    return spare;
  case LUTC_LEAF_INPUT:
    readGlwe(spare, rows[row].parameters[given.first], given.second, ring);
    return spare;
  case LUTC_LEAF_LWE:
    embed(spare, {lwe(row, given.first), lweWords(ring)});
    return spare;
  default:
    return tables.cell(row, given.first, spare.size());
  }
}

void CpuBackend::followDiagram(Task task, size_t key, Worker &worker) {
  abi::DiagramJob job{task.job};
  const SecretParameters &ring = keys.ggsws[key].secret;
  worker.bits.clear();
  for (int32_t index : job.bits)
    worker.bits.push_back(index < 0 ? DiagramBit{.isSet = rows[task.row].publicSlots[~index] != 0}
                                    : DiagramBit{bit(task.row, index)});
  auto leafAt = [&](size_t index, GlweRef spare) {
    return leaf(task.row, job, index, ring, spare);
  };

  size_t words = glweWords(ring);
  GlweRef out =
      job.kept ? tables.cell(task.row, job.kept - 1, words) : std::span(worker.group).first(words);
  worker.primitives.runDiagram(
      key, out, {job.view(), worker.bits, job.distances, std::ref(leafAt), job.serial});
  extractAll(task.row, job.extracts, out, lweWords(ring), worker);
}

void CpuBackend::addStage(const abi::Stage &stage) {
  switch (stage.kind()) {
  case LUTC_STAGE_LINEAR:
    return addLinearStage(stage);
  case LUTC_STAGE_KEY_SWITCH:
    forEachGroup<keySwitchGroup>(stage, &CpuBackend::switchKeys);
    keySwitchCount += stage.jobCount();
    return;
  case LUTC_STAGE_PACK:
    return forEachJob(stage, &CpuBackend::packTable);
  case LUTC_STAGE_ROTATE:
    return forEachGroup<rotationGroup>(stage, &CpuBackend::rotateTables);
  case LUTC_STAGE_INPUT:
    return forEachJob(stage, &CpuBackend::readInput);
  case LUTC_STAGE_INPUT_GGSW:
    return forEachJob(stage, &CpuBackend::readInputBit);
  case LUTC_STAGE_GGSW:
    return forEachJob(stage, &CpuBackend::makeBit);
  case LUTC_STAGE_DIAGRAM:
    return forEachJob(stage, &CpuBackend::followDiagram);
  case LUTC_STAGE_PRODUCT:
    return forEachJob(stage, &CpuBackend::multiply);
  case LUTC_STAGE_CLOSE:
    queue.run();
    waitingStages.erase(waitingStages.begin(), waitingStages.end() - 1);
    for (size_t job = 0; job < stage.jobCount(); ++job)
      results.close(stage.job(job).word());
    return;
  default:
    refuseUnknownStage();
  }
}

void CpuBackend::runQueue() {
  queue.run();
  waitingStages.clear();
}

void CpuBackend::runBatch(abi::Batch batch) {
  batch.forEachStage([&](const abi::Stage &stage) {
    addStage({waitingStages.emplace_back(stage.words, stage.words + stage.size()).data(),
              stage.constants});
  });
  // One thread gains nothing by looking ahead.
  if (threadCount() == 1 || queue.size() >= queuedPerThread * threadCount())
    runQueue();
}

void CpuBackend::finish() {
  runQueue();
  results.finish();
}

} // namespace lutc
