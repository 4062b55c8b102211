// One zone's circuit on digits, as plain data. The mapper builds one for each trial, and only the
// winner becomes IR.
#pragma once

#include "compiler/Circuit/TableBits.h"
#include "compiler/Circuit/Techniques.h"
#include "dialect/Digit/Digit.h"
#include "dialect/Lut/Ranges.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>

#include <algorithm>
#include <vector>

namespace lutc {

using NodeId = int;

/// `scale * node + offset`, which needs no node of its own. A constant has scale 0.
struct Digit {
  NodeId node = -1;
  int scale = 0;
  int offset = 0;

  static Digit constant(int value) { return {-1, 0, value}; }
  bool isConstant() const { return scale == 0; }
  auto operator<=>(const Digit &) const = default;
  friend Digit operator+(Digit digit, int value) {
    return {digit.node, digit.scale, digit.offset + value};
  }
  friend Digit operator-(Digit digit, int value) { return digit + -value; }
  friend Digit operator*(int factor, Digit digit) {
    return {factor ? digit.node : -1, factor * digit.scale, factor * digit.offset};
  }
};

/// The integers from `lo` to `hi`, both included.
struct Interval {
  int lo = 0, hi = 0;

  int size() const { return hi - lo + 1; }
  bool contains(int value) const { return lo <= value && value <= hi; }
  Interval hull(Interval other) const { return {std::min(lo, other.lo), std::max(hi, other.hi)}; }
  bool operator==(const Interval &) const = default;
};

/// Why a node was made.
struct Origin {
  /// The lut operation that first needed it, and the class that pays for it.
  mlir::Operation *op = nullptr;
  int owner = 0;
  /// How many nodes of the whole program it stands for, if only a sample is lowered.
  float weight = 1;

  bool operator==(const Origin &) const = default;
};

/// A digit of a parameter.
struct InputPlace {
  int parameter, position;
  /// The bits of its phases. If it lifts freely, wide values may ask for more.
  int phaseBits;
  bool liftsFreely;
};

/// What a Read node reads: a parameter, or tables that are not encrypted.
struct ReadSource {
  static constexpr int constants = -1, publicValues = -2;

  int parameter, stride;
  digit::BitIndex index;

  bool isClear() const { return parameter < 0; }
};

/// A decision diagram, with its nodes as in runtime/model/Diagram.h.
struct ChoiceParts {
  llvm::ArrayRef<Digit> bits, leaves;
  llvm::ArrayRef<int> nodes;
};

/// A sum of decisions, as `digit.tally` adds it up. It is below `size`.
struct TallyParts {
  llvm::ArrayRef<Digit> bits;
  llvm::ArrayRef<int> nodes, turns, distances;
  int base, size;
  /// How many coefficients a polynomial of its tables may take.
  int capacity;

  DiagramView view() const { return DiagramView(nodes, turns); }
};

/// A zone that is not being lowered.
inline constexpr int noZone = -1;

struct Node {
  enum class Kind : char {
    Input,
    /// The bit in a public slot.
    Public,
    /// A constant plus the operands.
    Sum,
    /// Operand 0 times operand 1, a Public node.
    Scale,
    /// A clear table at operand 0's node.
    Lookup,
    /// Operand 0's node selects among the other operands, and past the last among their negatives.
    Pick,
    /// Hands operand 0 to another zone, where an Import node takes it by one rotation.
    Export,
    Import,
    /// A digit that an operation outside the sample gives.
    StandIn,

    // GGSW bits, which only Read, Tally and Choice take. A Read takes no public one.
    InputBit,
    PublicBit,
    /// A table of bits, at the sum of the operands.
    Bit,
    /// The operands are the bits of an index. Only its Entry nodes have values.
    Read,
    /// Likewise, for an index that is a sum of decisions.
    Tally,
    /// One digit of what operand 0, a Read or Tally node, reads.
    Entry,
    Choice,

    /// Some bits of a wide value: see `digit.window`.
    Window,
    // Wide values: whole integers in one ciphertext, modulo a power of two that follows from their
    // users. Their ranges mean nothing, and only Window and wide nodes take them.
    WideInput,
    /// The number in a public slot, and operand 0 times that.
    WidePublic,
    WideScale,
    /// A Lookup with a wide result.
    Lift,
    WideSum,
    /// The sum of the products of the operands' first half with their second.
    Product
  };

  Kind kind = Kind::Sum;
  /// The technique that a rotation or a window is a step of.
  std::optional<Technique> stepOf;
  /// Holds the value for every input. It may be tighter than the operands' ranges imply.
  Interval range;
  /// The most rotations on any path from the inputs.
  int depth = 0;
  /// A position in `Circuit::origins`.
  int origin = 0;
  llvm::ArrayRef<Digit> operands;
  /// All else that tells nodes apart. The builder packs it, and the methods below read it.
  llvm::ArrayRef<int> payload;

  bool rotates() const { return is({Kind::Lookup, Kind::Pick, Kind::Bit, Kind::Lift}); }
  NodeId selector() const { return operands[0].node; }

  InputPlace input() const {
    auto words = of({Kind::Input, Kind::InputBit, Kind::WideInput});
    return {words[0], words[1], words[2], words[3] != 0};
  }
  /// Whether it comes as a ciphertext for each level.
  bool comesInLevels() const { return of({Kind::InputBit})[4]; }
  int slot() const {
    return of({Kind::Public, Kind::PublicBit, Kind::WidePublic, Kind::WideScale})[0];
  }
  /// The largest size of the number in the slot.
  int bound() const { return of({Kind::WideScale})[1]; }
  int constant() const { return of({Kind::Sum})[0]; }
  /// The entry for each value of the selector, from its lowest.
  llvm::ArrayRef<int> table() const {
    return of({Kind::Lookup, Kind::Lift, Kind::Bit}).drop_front(kind == Kind::Bit);
  }
  int boxes() const { return of({Kind::Bit})[0]; }
  int otherZone() const { return of({Kind::Export, Kind::Import})[0]; }
  NodeId exportNode() const { return of({Kind::Import})[1]; }
  ReadSource source() const {
    auto words = of({Kind::Read});
    size_t bits = operands.size();
    return {words[0], words[1], {words[2], words.slice(3, bits), words.drop_front(3 + bits)}};
  }
  /// In a clear table, that table's position in `Circuit::tables`; in a parameter, the digit's
  /// position for index 0.
  int entryPosition() const { return of({Kind::Entry})[0]; }
  EntryDigit entryDigit() const {
    auto words = of({Kind::Entry});
    return {words[1], words[2], words[3]};
  }
  ChoiceParts choice() const {
    auto words = of({Kind::Choice});
    return {operands.take_front(words[0]), operands.drop_front(words[0]), words.drop_front()};
  }
  TallyParts tally() const {
    auto words = of({Kind::Tally});
    size_t count = words[3];
    return {operands,
            words.slice(4, 3 * count),
            words.slice(4 + 3 * count, count),
            words.drop_front(4 + 4 * count),
            words[0],
            words[1],
            words[2]};
  }
  int windowBits() const { return of({Kind::Window})[0]; }
  bool isInexactWindow() const { return kind == Kind::Window && !payload[1]; }
  /// These two modulo 2^64.
  uint64_t wideConstant() const { return wideWord(0); }
  uint64_t wideWeight(size_t operand) const { return wideWord(operand + 1); }

private:
  bool is(std::initializer_list<Kind> kinds) const { return llvm::is_contained(kinds, kind); }
  llvm::ArrayRef<int> of(std::initializer_list<Kind> kinds) const {
    assert(is(kinds));
    return payload;
  }
  uint64_t wideWord(size_t index) const {
    auto words = of({Kind::WideSum});
    return uint32_t(words[2 * index]) | uint64_t(uint32_t(words[2 * index + 1])) << 32;
  }
};

/// Some bits of a public value in two's complement, as the number that a public slot holds.
struct PublicField {
  mlir::Operation *value = nullptr;
  unsigned shift = 0, width = 1;
  bool isSigned = false;

  Range typeRange() const { return isSigned ? lut::signedRange(width) : lut::unsignedRange(width); }
  using Key = std::tuple<mlir::Operation *, unsigned, unsigned, unsigned>;
  Key key() const { return {value, shift, width, isSigned}; }
};

/// Operands come before their users. Nodes that no result or export depends on are never
/// evaluated.
struct Circuit {
  std::vector<Node> nodes;
  std::vector<Origin> origins;
  std::vector<Digit> results;
  /// By result digit.
  std::vector<bool> isLastingResult, isHandedOver;
  std::vector<bool> isLastingParameter;
  std::vector<NodeId> exports;
  std::vector<PublicField> slots;
  std::vector<TableBits> tables;
  llvm::BumpPtrAllocator storage;

  const Origin &originOf(NodeId id) const { return origins[nodes[id].origin]; }
  Interval rangeOf(Digit digit) const {
    if (digit.isConstant())
      return {digit.offset, digit.offset};
    Interval range = nodes[digit.node].range;
    int a = digit.scale * range.lo + digit.offset, b = digit.scale * range.hi + digit.offset;
    return {std::min(a, b), std::max(a, b)};
  }
};

} // namespace lutc
