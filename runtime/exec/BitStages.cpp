// The executor's stages that make or read GGSW bits.
#include "runtime/exec/Executor.h"

#include <algorithm>

namespace lutc {

static std::span<const int32_t> signedWords(const uint32_t *words, size_t count) {
  return {reinterpret_cast<const int32_t *>(words), count};
}

std::byte *Executor::bit(size_t row, uint32_t index) {
  return reinterpret_cast<std::byte *>(bits.cell(row, index, 0).data());
}

void Executor::readInputBit(Task task, size_t key, Worker &worker) {
  auto [job, row] = task;
  readGgsw(bit(row, job[0]), rows[row].parameters[job[1]], job[2], keys.ggsws[key], worker.group,
           worker.ggsws[key].preparing);
}

void Executor::makeBit(Task task, size_t key, Worker &worker) {
  auto [job, row] = task;
  const GgswKey &prepared = keys.ggsws[key];
  worker.entries.clear();
  for (uint32_t level : std::span(job + 1, prepared.parameters.gadget.levels))
    worker.entries.emplace_back(lwe(row, level), lweWords(prepared.secret));
  makeGgsw(bit(row, job[0]), worker.entries, prepared, worker.ggsws[key]);
}

GlweView Executor::leaf(size_t row, const uint32_t *words, const SecretParameters &secret,
                        GlweRef spare) {
  switch (words[0]) {
  case LUTC_LEAF_CLEAR: {
    std::span<const std::byte> tops = std::as_bytes(list(words[1]));
    std::ranges::fill(spare, 0);
    std::ranges::transform(tops, &spare[secret.dimension()],
                           [](std::byte top) { return Torus(top) << 56; });
    return spare;
  }
  case LUTC_LEAF_INPUT:
    readGlwe(spare, rows[row].parameters[words[1]], words[2], secret);
    return spare;
  case LUTC_LEAF_LWE:
    embed(spare, {lwe(row, words[1]), lweWords(secret)});
    return spare;
  default:
    return tables.cell(row, words[1], spare.size());
  }
}

void Executor::followDiagram(Task task, size_t key, Worker &worker) {
  auto [job, row] = task;
  const GgswKey &prepared = keys.ggsws[key];
  size_t bitCount = job[0], distanceCount = job[1], nodeCount = job[2], leafCount = job[3];
  const uint32_t *distances = job + 5 + bitCount, *nodes = distances + distanceCount;
  const uint32_t *leaves = nodes + 3 * nodeCount, *kept = leaves + 3 * leafCount;
  worker.bits.clear();
  for (uint32_t index : std::span(job + 5, bitCount))
    worker.bits.push_back(bit(row, index));
  auto leafAt = [&](size_t index, GlweRef spare) {
    return leaf(task.row, leaves + 3 * index, prepared.secret, spare);
  };

  size_t words = glweWords(prepared.secret);
  GlweRef out = *kept ? tables.cell(row, *kept - 1, words) : std::span(worker.group).first(words);
  runDiagram(out,
             {DiagramView(signedWords(nodes, 3 * nodeCount)), worker.bits,
              signedWords(distances, distanceCount), std::ref(leafAt), job[4]},
             prepared, worker.diagrams[key]);
  extractAll(row, kept + 1, out, lweWords(prepared.secret), worker);
}

} // namespace lutc
