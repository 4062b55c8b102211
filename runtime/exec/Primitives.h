// The steps that need a key, one at a time and on ciphertexts in main memory. This is how any
// device's noise is measured.
#pragma once

#include "runtime/bootstrap/CmuxDiagram.h"
#include "runtime/bootstrap/Forms.h"
#include "runtime/bootstrap/Rotation.h"
#include "runtime/core/KeySwitch.h"

namespace lutc {

/// For one thread. Each `key` is a position among the keys of its kind, and each step does what the
/// function of that name in runtime/core or runtime/bootstrap does.
class Primitives {
public:
  virtual ~Primitives() = default;

  virtual void keySwitch(size_t key, std::span<const KeySwitchJob> jobs) = 0;
  virtual void blindRotate(size_t key, std::span<const RotationJob> jobs) = 0;
  virtual void pack(size_t key, GlweRef out, std::span<const LweView> entries, int boxes) = 0;
  /// A GGSW bit is in a form that only this device reads.
  virtual size_t ggswBytes(size_t key) const = 0;
  virtual void readGgsw(size_t key, std::byte *out, const EncryptedValue &value, size_t bit) = 0;
  virtual void makeGgsw(size_t key, std::byte *out, std::span<const LweView> levels) = 0;
  virtual void runDiagram(size_t key, GlweRef out, const DiagramJob &job) = 0;
  virtual void tensorProduct(size_t key, GlweRef out, std::span<const LweView> left,
                             std::span<const LweView> right, int bits) = 0;
};

} // namespace lutc
