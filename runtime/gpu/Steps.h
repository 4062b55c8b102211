// The primitives of runtime/core and runtime/bootstrap, as tasks for a GPU. The files there say why
// each works. A result is a temporary, unless it goes to `out`.
#pragma once

#include "runtime/bootstrap/Extraction.h"
#include "runtime/gpu/GpuKeys.h"
#include "runtime/gpu/Recorder.h"

namespace lutc::gpu {

inline Extent lweExtent(const SecretParameters &secret) {
  return {lweWords(secret), std::countr_zero(unsigned(secret.degree))};
}

inline Extent glweExtent(const SecretParameters &secret) {
  return {glweWords(secret), lweExtent(secret).degreeLog};
}

/// The first words of a sum's polynomial `part`.
inline Term termAt(size_t part, Address in, size_t words) {
  return {.in = in, .length = uint32_t(words), .firstPart = uint32_t(part)};
}

/// As a term of an LWE ciphertext, what `extract` takes for a tap. As one of a GLWE ciphertext,
/// with the words of an LWE one and no tap, what `embed` makes.
inline Term mirrored(Address in, size_t words, Tap tap = {}) {
  return {in, uint32_t(words), Word(tap.weight), 0, uint32_t(tap.position), uint32_t(-1)};
}

// KeySwitches.cpp

Address keySwitch(Recorder &recorder, const GpuKeySwitchKey &key, Address in, Address out = {});
Address packBaseAware(Recorder &recorder, const GpuPackingKey &key,
                      std::span<const Address> entries, int boxes, Address out);
/// The rows of a GGSW ciphertext that come from one level, part by part.
std::vector<Address> switchPrivately(Recorder &recorder, const GpuGgswKey &key, Address level);

// RingSteps.cpp

/// Times X^(-width/2) + ... + X^(width/2 - 1).
Sum spread(Recorder &recorder, Extent extent, Sum sum, size_t width);
/// Puts entry i at coefficient iN/places.
Address trace(Recorder &recorder, const Matrices &key, std::span<const Address> entries,
              size_t places);
Address pack(Recorder &recorder, const GpuPackingKey &key, std::span<const Address> entries,
             int boxes, Address out = {});

struct Rotation {
  Address selector, table;
  /// As in `StartTask`.
  uint32_t boxes = 0, stride = 1;
};

std::vector<Address> blindRotate(Recorder &recorder, const GpuRotationKey &key,
                                 std::span<const Rotation> rotations);

/// From its rows in coefficient form, back to back.
void prepareGgsw(Recorder &recorder, const GpuGgswKey &key, Address rows, Address out);
void makeGgsw(Recorder &recorder, const GpuGgswKey &key, std::span<const Address> levels,
              Address out);

struct Diagram {
  /// A prepared GGSW ciphertext, or the word of a public slot.
  struct Bit {
    Address address;
    bool isPublic = false;
  };

  DiagramView view;
  std::vector<Bit> bits;
  std::span<const int32_t> distances;
  /// Asked once for each leaf that is read.
  std::function<Term(size_t leaf)> leaf;
  uint32_t serial = 0;
};

Address runDiagram(Recorder &recorder, const GpuGgswKey &key, const Diagram &diagram);
Address tensorProduct(Recorder &recorder, const GpuGgswKey &key, std::span<const Address> left,
                      std::span<const Address> right, int bits);

} // namespace lutc::gpu
