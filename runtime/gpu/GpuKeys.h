// Evaluation keys on the GPU.
#pragma once

#include "runtime/exec/Backend.h"
#include "runtime/gpu/Gpu.h"

namespace lutc::gpu {

/// Transformed matrices of one shape.
struct Matrices {
  Address operator[](size_t index) const {
    return addressOf(start + index * shape.ring.matrixPoints());
  }

  KeyShape shape;
  const Complex *start = nullptr;
};

struct GpuKeySwitchKey {
  SecretParameters from, to;
  Kernel kernel;
  /// For one slice of a mask.
  KeyShape rows;
};

struct GpuRotationKey {
  Kernel kernel;
  KeyShape turning;
  /// Has no rows, unless a selector first becomes a GGSW ciphertext of its monomial.
  KeyShape monomial;
};

struct GpuPackingKey {
  SecretParameters secret;
  PackingKind kind;
  Matrices trace;
  KeyShape baseAware;
};

struct GpuGgswKey {
  SecretParameters secret;
  GgswKind kind;
  KeyShape bits;
  Address zero;
  Matrices trace, schemeSwitch;
  /// Of the matrix that the right side of a tensor product becomes.
  KeyShape factor;
  /// Of a private key switch, for each polynomial of a GGSW row's message.
  std::vector<KeyShape> maskRows, bodyRows;
};

class GpuKeys final : public LoadedKeys {
public:
  explicit GpuKeys(const SeededKeys &seeded);

  std::unique_ptr<Backend> makeBackend(const lutc_entry &entry,
                                       std::span<const Column> resultColumns,
                                       size_t expectedRows) const override;
  std::unique_ptr<Primitives> makePrimitives() const override;

  std::vector<GpuKeySwitchKey> keySwitches;
  std::vector<GpuRotationKey> rotations;
  std::vector<GpuPackingKey> packings;
  std::vector<GpuGgswKey> ggsws;

private:
  std::vector<Allocation> memory;
};

inline size_t matrixWords(const KeyShape &key) { return 2 * key.ring.matrixPoints(); }

} // namespace lutc::gpu
