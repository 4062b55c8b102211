// Reads the batches of compiled code, whose format lutc.h gives.
#pragma once

#include "runtime/abi/lutc.h"
#include "runtime/model/Diagram.h"

#include <bit>
#include <span>
#include <utility>

namespace lutc::abi {

using Words = std::span<const uint32_t>;
using List = std::span<const uint64_t>;

/// Gives a job's fields in turn. Each kind of job below reads its own as it is constructed.
class Reader {
public:
  Reader(const uint32_t *next, const uint64_t *constants) : next(next), constants(constants) {}

  uint32_t word() { return *next++; }
  Words words(size_t count) { return {std::exchange(next, next + count), count}; }
  std::span<const int32_t> signedWords(size_t count) {
    return {reinterpret_cast<const int32_t *>(words(count).data()), count};
  }
  List listAt(uint32_t position) const { return {constants + position + 1, constants[position]}; }
  List list() { return listAt(word()); }

private:
  const uint32_t *next;
  const uint64_t *constants;
};

struct Stage {
  uint32_t kind() const { return words[0]; }
  size_t key() const { return words[1]; }
  size_t jobCount() const { return words[2]; }
  size_t size() const { return words[3]; }
  Reader job(size_t index) const { return {words + words[4 + index], constants}; }

  const uint32_t *words;
  const uint64_t *constants;
};

struct Batch {
  template <class Body>
  void forEachStage(Body body) const {
    Stage stage{words + 1, constants};
    for (size_t i = 0; i < words[0]; ++i, stage.words += stage.size())
      body(stage);
  }

  const uint32_t *words;
  const uint64_t *constants;
};

/// The last field of a job.
struct Terms {
  Reader in;
  List numbers = in.list();
  uint64_t constant = numbers.front();
  List weights = numbers.subspan(1);
  Words operands = in.words(weights.size());
};

/// The last field of a job.
struct Extracts {
  /// Calls `body(output, pairs of a position and a weight)`.
  template <class Body>
  void forEach(Body body) const {
    Reader rest = in;
    for (uint32_t count = rest.word(); count > 0; --count) {
      uint32_t output = rest.word();
      body(output, rest.list());
    }
  }

  Reader in;
};

/// What follows these depends on the kind, and is left in `in`.
struct LinearJob {
  Reader in;
  uint32_t kind = in.word(), secret = in.word(), output = in.word();
};

struct KeySwitchJob {
  Reader in;
  uint32_t selector = in.word();
  Terms terms{in};
};

struct PackJob {
  Reader in;
  uint32_t table = in.word(), boxes = in.word();
  Words entries = in.words(in.word());
};

struct RotateJob {
  bool isClear() const { return stride > 0; }
  List boxes() const { return in.listAt(table); }

  Reader in;
  uint32_t selector = in.word(), stride = in.word(), table = in.word();
  Extracts extracts{in};
};

/// For a digit or a GGSW bit.
struct InputJob {
  Reader in;
  uint32_t output = in.word(), parameter = in.word(), index = in.word();
};

/// Its levels are left in `in`.
struct GgswJob {
  Reader in;
  uint32_t bit = in.word();
};

/// Writes the coefficients of a public leaf.
inline void fillPublicLeaf(uint64_t *out, List coefficients, std::span<const int32_t> slots) {
  for (uint64_t word : coefficients) {
    auto coefficient = std::bit_cast<PublicCoefficient>(word);
    *out++ = coefficient.phaseOf(slots[coefficient.slot]);
  }
}

struct DiagramJob {
  struct Leaf {
    uint32_t kind, first, second;
  };

  Leaf leaf(size_t index) const {
    return {leaves[3 * index], leaves[3 * index + 1], leaves[3 * index + 2]};
  }
  /// Of a clear leaf: the top byte of each coefficient.
  std::span<const std::byte> topsOf(Leaf clear) const {
    return std::as_bytes(in.listAt(clear.first));
  }

  DiagramView view() const { return DiagramView(nodes, turns); }

  Reader in;
  size_t bitCount = in.word(), distanceCount = in.word(), nodeCount = in.word();
  size_t turnCount = in.word(), leafCount = in.word();
  uint32_t serial = in.word();
  std::span<const int32_t> bits = in.signedWords(bitCount);
  std::span<const int32_t> distances = in.signedWords(distanceCount);
  std::span<const int32_t> nodes = in.signedWords(3 * nodeCount), turns = in.signedWords(turnCount);
  Words leaves = in.words(3 * leafCount);
  /// The table to keep the result in, plus 1.
  uint32_t kept = in.word();
  Extracts extracts{in};
};

struct ProductJob {
  Reader in;
  uint32_t bits = in.word(), pairs = in.word();
  Words left = in.words(pairs), right = in.words(pairs);
  Extracts extracts{in};
};

} // namespace lutc::abi
