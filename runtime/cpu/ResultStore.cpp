#include "runtime/cpu/ResultStore.h"

#include "runtime/base/Parallel.h"

namespace lutc {

/// Closed groups wait for idle threads only until they take this much memory.
constexpr size_t maxWaitingBytes = size_t(256) << 20;

ResultStore::ResultStore(std::span<const Column> columns, const PreparedKeys &keys)
    : layout(columns, keys.parameters), keys(keys) {
  for (const ResultGroup &group : layout.groups)
    if (const ResultLayout::Place &place = layout.placeOf(group); place.shrinking.isPacked)
      traces.try_emplace(place.packingKey);
  addWorkers();
}

void ResultStore::addWorkers() {
  for (auto &[key, workers] : traces)
    while (workers.size() < size_t(threadCount()))
      workers.emplace_back(keys.packings[key].automorphisms);
}

void ResultStore::begin(std::span<std::vector<Torus>> stored) {
  rows = stored;
  for (std::vector<Torus> &row : rows)
    row.resize(layout.storedWords);
  wholes = std::vector<Whole>(rows.size() * layout.groups.size());
  isClosed.assign(layout.groups.size(), false);
  waiting.clear();
  addWorkers();
}

Torus *ResultStore::digit(size_t row, size_t index) {
  size_t number = groupOf(layout.groups, index);
  const ResultGroup &group = layout.groups[number];
  const ResultLayout::Place &place = layout.placeOf(group);
  size_t offset = (index - group.first) * place.digitWords();
  if (!place.isShrunk())
    return &rows[row][place.start + offset];
  Whole &whole = wholes[row * layout.groups.size() + number];
  if (!whole.words)
    if (std::scoped_lock lock(allocating); !whole.words) {
      whole.memory = Buffer(layout.wordsOf(group) * sizeof(Torus));
      whole.words = whole.memory.data<Torus>();
    }
  return whole.words + offset;
}

void ResultStore::close(size_t group) {
  isClosed.at(group) = true;
  waiting.push_back(group);
  size_t tasks = waiting.size() * rows.size();
  if (tasks >= size_t(threadCount()) ||
      tasks * layout.wordsOf(layout.groups[group]) * sizeof(Torus) >= maxWaitingBytes)
    shrinkWaiting();
}

void ResultStore::finish() {
  for (size_t group = 0; group < layout.groups.size(); ++group)
    if (!isClosed[group])
      waiting.push_back(group);
  shrinkWaiting();
}

void ResultStore::shrink(size_t row, size_t number, int worker) {
  const ResultGroup &group = layout.groups[number];
  const ResultLayout::Place &place = layout.placeOf(group);
  std::span<const Torus> whole(digit(row, group.first), layout.wordsOf(group));
  if (!place.shrinking.isPacked)
    return layout.store(rows[row], group, whole);
  // The trace takes its spacing from the count, so a short last polynomial is padded with zeros.
  size_t words = place.digitWords();
  std::vector<Torus> zero(words), glwe(glweWords(place.secret));
  std::vector<LweView> entries(std::max(group.count, place.packedPlaces() / 2 + 1), zero);
  for (size_t i = 0; i < group.count; ++i)
    entries[i] = whole.subspan(i * words, words);
  trace(glwe, entries, keys.packings[place.packingKey].automorphisms,
        traces.at(place.packingKey)[worker]);
  layout.store(rows[row], group, glwe);
}

void ResultStore::shrinkWaiting() {
  std::erase_if(waiting,
                [&](size_t group) { return !layout.placeOf(layout.groups[group]).isShrunk(); });
  if (waiting.empty())
    return;
  parallelFor(waiting.size() * rows.size(), [&](size_t task, int worker) {
    size_t row = task % rows.size(), number = waiting[task / rows.size()];
    shrink(row, number, worker);
    Whole &whole = wholes[row * layout.groups.size() + number];
    whole.words = nullptr;
    whole.memory = {};
  });
  waiting.clear();
}

} // namespace lutc
