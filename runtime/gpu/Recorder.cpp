#include "runtime/gpu/Recorder.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

namespace lutc::gpu {
namespace {

/// A pending address has its temporary's number above these bits.
constexpr int offsetBits = 32;
constexpr size_t lineWords = 16;
constexpr size_t fullTemporaryWords = size_t(64) << 20, fullStagedWords = size_t(2) << 20;

size_t inLines(size_t words) { return words + -words % lineWords; }

bool isTurning(Kernel kernel) {
  return kernel == Kernel::TurnByCmuxes || kernel == Kernel::TurnUnfolded ||
         kernel == Kernel::TurnByAutomorphisms;
}

auto addressesOf(CombineTask &task) { return std::array{&task.out, &task.factor}; }
auto addressesOf(ProductTask &task) { return std::array{&task.out, &task.matrix}; }
auto addressesOf(MapTask &task) { return std::array{&task.out, &task.in}; }
auto addressesOf(TurnTask &task) { return std::array{&task.accumulator, &task.exponents}; }
auto addressesOf(StartTask &task) {
  return std::array{&task.accumulator, &task.exponents, &task.selector, &task.table};
}

} // namespace

Sum turned(Sum sum, size_t exponent, Word weight) {
  for (Term &term : sum) {
    term.exponent += exponent;
    term.weight *= weight;
  }
  return sum;
}

Sum operator+(Sum a, const Sum &b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Address Recorder::reserve(size_t words) {
  if (auto found = spare.extract(inLines(words)))
    return found.mapped();
  return {Space::Row, std::exchange(recording.rowWords, recording.rowWords + inLines(words))};
}

void Recorder::release(Address address, size_t words) { spare.emplace(inLines(words), address); }

Address Recorder::constant(std::span<const Word> words) {
  std::vector<Word> &all = recording.constants;
  Address address(Space::Constant, all.size());
  all.insert(all.end(), words.begin(), words.end());
  all.resize(all.size() + all.size() % (alignof(Complex) / sizeof(Word)));
  return address;
}

Address Recorder::temporary(size_t words) {
  assert(words >> offsetBits == 0);
  temporaries.push_back({words});
  temporaryWords += words;
  return {Space::Pending, (temporaries.size() - 1) << offsetBits};
}

Recorder::Temporary *Recorder::temporaryAt(Address address) {
  return address.space() == Space::Pending ? &temporaries.at(address.word() >> offsetBits)
                                           : nullptr;
}

TermRange Recorder::addTerms(const Sum &sum) {
  TermRange range{uint32_t(recording.terms.size()), uint32_t(sum.size())};
  recording.terms.insert(recording.terms.end(), sum.begin(), sum.end());
  return range;
}

void Recorder::add(Kernel kernel, const KeyShape *key, const Task &task,
                   std::initializer_list<Address> reads, std::initializer_list<Address> writes) {
  auto forEachRead = [&](auto body) {
    for (Address address : reads)
      if (Temporary *read = temporaryAt(address))
        body(*read);
    for (const Term &term : std::span(recording.terms).subspan(taskTerms))
      if (Temporary *read = temporaryAt(term.in))
        body(*read);
  };
  unsigned wave = floor;
  forEachRead([&](const Temporary &read) { wave = std::max(wave, read.ready); });
  forEachRead([&](Temporary &read) { read.lastWave = std::max(read.lastWave, wave); });
  for (Address address : writes)
    if (Temporary *written = temporaryAt(address)) {
      written->firstWave = std::min(written->firstWave, wave);
      written->lastWave = std::max(written->lastWave, wave);
      written->ready = std::max(written->ready, wave + 1);
    }
  taskTerms = recording.terms.size();
  waveCount = std::max(waveCount, wave + 1);
  waiting.push_back({wave, kernel, key, task});
}

Address Recorder::combine(Extent extent, const Sum &sum, Address out, Scaling scaling,
                          Address factor) {
  if (out.space() == Space::None)
    out = temporary(extent.words);
  add(Kernel::Combine, nullptr,
      CombineTask{out, addTerms(sum), uint32_t(extent.words), uint32_t(extent.degreeLog), scaling,
                  factor},
      {factor}, {out});
  return out;
}

Address Recorder::multiply(const KeyShape &key, Address matrix, const Sum &source,
                           const Sum &base) {
  Address out = temporary(key.ring.words());
  add(Kernel::Multiply, &key, ProductTask{out, matrix, addTerms(source), addTerms(base)}, {matrix},
      {out});
  return out;
}

void Recorder::prepareRow(const KeyShape &key, Address matrix, size_t row, Address in) {
  add(Kernel::Prepare, &key, MapTask{matrix + 2 * row * key.ring.rowPoints(), in}, {in}, {matrix});
}

void Recorder::addRows(Kernel kernel, const KeyShape &key, Address sum, Address in) {
  add(kernel, &key, MapTask{sum, in}, {sum, in}, {sum});
}

void Recorder::start(const KeyShape &key, const StartTask &task) {
  add(Kernel::StartRotation, &key, task, {task.selector, task.table},
      {task.accumulator, task.exponents});
}

void Recorder::turn(Kernel kernel, const KeyShape &key, const StartTask &started) {
  add(kernel, &key, TurnTask{started.accumulator, started.exponents},
      {started.accumulator, started.exponents}, {started.accumulator});
}

Address Recorder::stage(size_t words) {
  Address address(Space::Staged, stagedWords);
  stagedWords += inLines(words);
  recording.stagedWords = std::max(recording.stagedWords, stagedWords);
  return address;
}

Address Recorder::upload(size_t words, Transfer::Mover fill, Address out) {
  Address staged = stage(words);
  segment.uploads.push_back({staged.word(), words, std::move(fill)});
  return combine({words}, {termOf(staged, words)}, out);
}

void Recorder::download(Address from, size_t words, Transfer::Mover drain) {
  Address staged = stage(words);
  segment.downloads.push_back({staged.word(), words, std::move(drain)});
  combine({words}, {termOf(from, words)}, staged);
}

bool Recorder::isFull() const {
  return temporaryWords >= fullTemporaryWords || stagedWords >= fullStagedWords;
}

void Recorder::placeTemporaries() {
  std::vector<std::vector<Temporary *>> born(waveCount), dying(waveCount);
  for (Temporary &each : temporaries) {
    born.at(each.firstWave).push_back(&each);
    dying[each.lastWave].push_back(&each);
  }
  for (unsigned wave = 0; wave < waveCount; ++wave) {
    for (Temporary *each : born[wave])
      each->place = reserve(each->words);
    for (const Temporary *each : dying[wave])
      release(each->place, each->words);
  }
}

void Recorder::resolve(Address &address) {
  if (const Temporary *own = temporaryAt(address))
    address = own->place + uint32_t(address.word());
}

void Recorder::writeSteps() {
  auto launchOf = [](const Waiting &each) { return std::tuple(each.wave, each.kernel, each.key); };
  std::ranges::sort(waiting,
                    [&](const Waiting &a, const Waiting &b) { return launchOf(a) < launchOf(b); });
  const Waiting *last = nullptr;
  for (Waiting &each : waiting) {
    // Only rotations take long enough to be worth a queue each.
    if (!last || launchOf(*last) != launchOf(each))
      segment.steps.push_back(
          {each.kernel, each.key, recording.tasks.size(), 0, 0,
           last && last->wave == each.wave && isTurning(last->kernel) && isTurning(each.kernel)});
    last = &each;
    Step &step = segment.steps.back();
    ++step.taskCount;
    if (const auto *task = std::get_if<CombineTask>(&each.task))
      step.mostWords = std::max(step.mostWords, task->words);
    std::visit(
        [&](auto &task) {
          for (Address *address : addressesOf(task))
            resolve(*address);
          auto bytes = std::as_bytes(std::span(&task, 1));
          recording.tasks.insert(recording.tasks.end(), bytes.begin(), bytes.end());
        },
        each.task);
  }
}

void Recorder::flush() {
  if (waiting.empty())
    return;
  placeTemporaries();
  for (Term &term : std::span(recording.terms).subspan(segmentTerms))
    resolve(term.in);
  writeSteps();
  recording.segments.push_back(std::exchange(segment, {}));
  waiting.clear();
  temporaries.clear();
  segmentTerms = taskTerms;
  temporaryWords = stagedWords = floor = waveCount = 0;
}

Recording Recorder::finish() && {
  flush();
  return std::move(recording);
}

} // namespace lutc::gpu
