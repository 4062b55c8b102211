// A decision diagram of CMUXes, as the compiler writes it and the runtime reads it.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace lutc {

/// Each CMUX adds an encryption of zero to the difference that it cuts into digits, times an odd
/// factor of its own whose size is from 2^saltBits to twice that. Otherwise two CMUXes with one
/// difference, as in `if c { x + d } else { x }` over and over, would have the same digits, and
/// their errors would add up coherently.
constexpr int saltBits = 16;

/// A node, by its position, or a leaf, by the complement of its position.
using Branch = int32_t;

/// Each diagram turns the key's zero by its own amount, and each node has its own factor.
inline size_t saltTurn(uint32_t serial, int degree) { return serial * size_t(degree / 2 + 1); }

inline int32_t saltFactor(uint32_t serial, Branch node) {
  constexpr uint32_t golden = 0x9e3779b9;
  uint32_t number = (serial * golden >> saltBits) + node;
  auto size = int32_t(1 << saltBits | (2 * number + 1) % (1 << saltBits));
  return number * golden >> 31 ? -size : size;
}

inline bool isLeaf(Branch branch) { return branch < 0; }

/// A coefficient of a table that is filled in at run time: some bits of a public slot, less an
/// offset and modulo 2^width, times a step in 256ths of a turn.
struct PublicCoefficient {
  uint32_t slot;
  uint8_t shift, width, offset, step;

  int digitOf(int32_t value) const {
    return int((uint32_t(value >> shift) - offset) % (1U << width));
  }
  uint64_t phaseOf(int32_t value) const { return uint64_t(digitOf(value) * step) << 56; }
};

/// Each node is three numbers: the position of its bit, and its branches for 0 and for 1. A node
/// comes after those that it leads to, and has a later position than theirs, so no path tests a
/// position twice. The root is the last node, or leaf 0 if there is none.
///
/// There may be a turn for each node. Where its bit is 1, that brings coefficient i + turn of the
/// branch to coefficient i. So the turns on a path add up to an index into the leaf.
class DiagramView {
public:
  struct Node {
    int32_t bit;
    Branch low, high;
    int32_t turn = 0;
  };

  explicit DiagramView(std::span<const int32_t> numbers, std::span<const int32_t> turns = {})
      : numbers(numbers), turns(turns) {}

  Branch size() const { return Branch(numbers.size() / 3); }
  Branch root() const { return size() - 1; }
  Node operator[](size_t node) const {
    return {numbers[3 * node], numbers[3 * node + 1], numbers[3 * node + 2],
            turns.empty() ? 0 : turns[node]};
  }

  /// The position of the leaf that the bits lead to. `isSet` is called for each node on the way.
  template <class IsSet>
  size_t follow(IsSet isSet) const {
    Branch at = root();
    while (!isLeaf(at)) {
      Node node = (*this)[at];
      at = isSet(node) ? node.high : node.low;
    }
    return ~at;
  }

  /// Whether it has the form above, for so many bits and leaves.
  bool isValid(size_t bits, size_t leaves) const {
    if (!turns.empty() && std::cmp_not_equal(turns.size(), size()))
      return false;
    for (Branch i = 0; i < size(); ++i) {
      Node node = (*this)[i];
      for (Branch next : {node.low, node.high})
        if (size_t(node.bit) >= bits || (isLeaf(next) ? std::cmp_greater_equal(~next, leaves)
                                                      : next >= i || (*this)[next].bit >= node.bit))
          return false;
    }
    return numbers.size() % 3 == 0 && leaves > 0;
  }

private:
  std::span<const int32_t> numbers, turns;
};

} // namespace lutc
