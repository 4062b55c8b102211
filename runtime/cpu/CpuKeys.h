// The processor as a device.
#pragma once

#include "runtime/bootstrap/Packing.h"
#include "runtime/bootstrap/TensorProduct.h"
#include "runtime/exec/Backend.h"

namespace lutc {

class CpuKeys final : public LoadedKeys {
public:
  explicit CpuKeys(PreparedKeys keys) : LoadedKeys(keys.parameters), prepared(std::move(keys)) {}

  /// For `threadCount()` threads.
  std::unique_ptr<Backend> makeBackend(const lutc_entry &entry,
                                       std::span<const Column> resultColumns,
                                       size_t expectedRows) const override;
  std::unique_ptr<Primitives> makePrimitives() const override;

private:
  PreparedKeys prepared;
};

/// Holds one thread's working memory for every key.
class CpuPrimitives final : public Primitives {
public:
  explicit CpuPrimitives(const PreparedKeys &keys);

  void keySwitch(size_t key, std::span<const KeySwitchJob> jobs) override;
  void blindRotate(size_t key, std::span<const RotationJob> jobs) override;
  void pack(size_t key, GlweRef out, std::span<const LweView> entries, int boxes) override;
  size_t ggswBytes(size_t key) const override;
  void readGgsw(size_t key, std::byte *out, const EncryptedValue &value, size_t bit) override;
  void makeGgsw(size_t key, std::byte *out, std::span<const LweView> levels) override;
  void runDiagram(size_t key, GlweRef out, const DiagramJob &job) override;
  void tensorProduct(size_t key, GlweRef out, std::span<const LweView> left,
                     std::span<const LweView> right, int bits) override;

private:
  const PreparedKeys &keys;
  /// Empty for a key that was left out.
  std::vector<std::optional<KeySwitchScratch>> keySwitches;
  std::vector<std::optional<RotationScratch>> rotations;
  std::vector<PackingScratch> packings;
  std::vector<GgswScratch> ggsws;
  std::vector<DiagramScratch> diagrams;
  /// Empty, but for a key that makes products.
  std::vector<std::optional<TensorScratch>> products;
};

} // namespace lutc
