#include "runtime/cpu/CpuKeys.h"

#include "runtime/cpu/CpuBackend.h"

namespace lutc {

std::unique_ptr<Backend> CpuKeys::makeBackend(const lutc_entry &entry,
                                              std::span<const Column> resultColumns,
                                              size_t expectedRows) const {
  return std::make_unique<CpuBackend>(entry, prepared, resultColumns, expectedRows);
}

std::unique_ptr<Primitives> CpuKeys::makePrimitives() const {
  return std::make_unique<CpuPrimitives>(prepared);
}

CpuPrimitives::CpuPrimitives(const PreparedKeys &keys) : keys(keys) {
  for (const KeySwitchKey &key : keys.keySwitches)
    if (auto &scratch = keySwitches.emplace_back(); key.words.size() > 0)
      scratch.emplace(key);
  for (const RotationKey &key : keys.rotations)
    if (auto &scratch = rotations.emplace_back(); key.ggsws.ring)
      scratch.emplace(key);
  for (const PackingKey &key : keys.packings)
    packings.emplace_back(key);
  for (const GgswKey &key : keys.ggsws) {
    ggsws.emplace_back(key);
    diagrams.emplace_back(key);
    if (auto &scratch = products.emplace_back(); key.parameters.kind == GgswKind::Product)
      scratch.emplace(key);
  }
}

void CpuPrimitives::keySwitch(size_t key, std::span<const KeySwitchJob> jobs) {
  lutc::keySwitch(jobs, keys.keySwitches[key], *keySwitches[key]);
}

void CpuPrimitives::blindRotate(size_t key, std::span<const RotationJob> jobs) {
  lutc::blindRotate(jobs, keys.rotations[key], *rotations[key]);
}

void CpuPrimitives::pack(size_t key, GlweRef out, std::span<const LweView> entries, int boxes) {
  lutc::pack(out, entries, boxes, keys.packings[key], packings[key]);
}

size_t CpuPrimitives::ggswBytes(size_t key) const {
  return keys.ggsws[key].ring->matrixBytes(keys.ggsws[key].gadget());
}

void CpuPrimitives::readGgsw(size_t key, std::byte *out, const EncryptedValue &value, size_t bit) {
  lutc::readGgsw(out, value, bit, keys.ggsws[key], ggsws[key]);
}

void CpuPrimitives::makeGgsw(size_t key, std::byte *out, std::span<const LweView> levels) {
  lutc::makeGgsw(out, levels, keys.ggsws[key], ggsws[key]);
}

void CpuPrimitives::runDiagram(size_t key, GlweRef out, const DiagramJob &job) {
  lutc::runDiagram(out, job, keys.ggsws[key], diagrams[key]);
}

void CpuPrimitives::tensorProduct(size_t key, GlweRef out, std::span<const LweView> left,
                                  std::span<const LweView> right, int bits) {
  lutc::tensorProduct(out, left, right, bits, keys.ggsws[key], *products[key]);
}

} // namespace lutc
