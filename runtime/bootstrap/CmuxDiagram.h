// Chooses among GLWE ciphertexts by GGSW bits, and turns the one chosen by further bits. With a
// full tree this is `vertical-packing`: Guimarães, "Accelerating FHE for arbitrary computation",
// Algorithm 6.
#pragma once

#include "runtime/core/Keys.h"
#include "runtime/model/Diagram.h"

#include <functional>

namespace lutc {

/// A prepared GGSW ciphertext, or without one a bit that is known in the clear.
struct DiagramBit {
  const std::byte *matrix = nullptr;
  bool isSet = false;
};

struct DiagramJob {
  DiagramView diagram;
  /// Those that the nodes name, and last an encrypted one for each distance.
  std::span<const DiagramBit> bits;
  /// Where its bit is 1, each brings coefficient i + distance to coefficient i.
  std::span<const int32_t> distances;
  /// Gives a leaf's ciphertext, for which it may use the memory that it is handed.
  std::function<GlweView(size_t leaf, GlweRef spare)> leaf;
  /// Gives its CMUXes their salts, so no two diagrams of a row may have the same.
  uint32_t serial = 0;
};

/// One thread's working memory for one key. It grows to fit the widest diagram.
struct DiagramScratch {
  explicit DiagramScratch(const GgswKey &key);

  RingScratch ring;
  std::vector<Torus> leaf, salted;
  Accumulator zero;
  std::vector<Accumulator> accumulators;
  /// The accumulators not in use; and for each node, its accumulator and its uses to come.
  std::vector<uint32_t> spare, places, uses;
};

void runDiagram(GlweRef out, const DiagramJob &job, const GgswKey &key, DiagramScratch &scratch);

} // namespace lutc
