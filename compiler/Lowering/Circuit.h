// A circuit on digits, as plain data. The planner builds one for each configuration that it tries;
// only the winner becomes IR.
#pragma once

#include "compiler/Lowering/TableBits.h"
#include "dialect/Digit/Digit.h"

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

/// The lowering technique that a rotation or a window is a step of.
enum class Role : char {
  None,
  Chain,
  Tree,
  Slice,
  HomFloor,
  HomFloorAlt,
  HomSign,
  DigitDecomp,
  PubMux,
  FullProduct
};

struct Node {
  /// Each kind's `numbers`:
  /// - Input: the parameter, the digit's position in it, and the fewest bits that its phases may
  ///   have; or for those 0, if the parameter's phases are fixed.
  /// - Public: the slot, which holds one bit.
  /// - Sum: a constant, which is added to the operands.
  /// - Scale: none; the node is operand 0 times operand 1, a Public node.
  /// - Lookup: the entry for each value of operand 0's node, from its lowest.
  /// - Pick: none; operand 0's node selects among the other operands, and past the last one
  ///   among their negatives.
  /// - InputBit: the parameter and the position. This and the next are GGSW bits, which only Read
  ///   and Choice take.
  /// - Bit: the boxes, and then the table. The selector is the sum of the operands.
  /// - Read: see `ReadNumbers`; the operands are the index's bits. Only its Entry nodes have
  /// values.
  /// - Entry: of a clear table, its position in `tables`, then the digit's shift, width and offset;
  ///   of a parameter, the digit's position in it for index 0. Operand 0 is a Read node.
  /// - Choice: how many operands are bits, and then a diagram. The other operands are its leaves.
  /// - Window: `bits`, and whether it is exact. See `digit.window`.
  ///
  /// The last four kinds are wide values: whole integers in one ciphertext, modulo a power of two
  /// that the planner derives from their users. Their ranges mean nothing, and only Window and wide
  /// nodes take them.
  /// - WideInput: as for Input.
  /// - Lift: as for Lookup.
  /// - WideSum: a constant and then each operand's weight, as `wideNumber` reads them.
  /// - Product: none; the sum of the products of the operands' first half with their second.
  enum class Kind : char {
    Input,
    Public,
    Sum,
    Scale,
    Lookup,
    Pick,
    InputBit,
    Bit,
    Read,
    Entry,
    Choice,
    Window,
    WideInput,
    Lift,
    WideSum,
    Product
  };

  Kind kind = Kind::Sum;
  Role role = Role::None;
  /// Holds the value for every input. It may be tighter than the operands' ranges imply.
  Interval range;
  /// The most rotations on any path from the inputs.
  int depth = 0;
  llvm::ArrayRef<Digit> operands;
  llvm::ArrayRef<int> numbers;
  /// The lut operation that first needed this node.
  mlir::Operation *origin = nullptr;

  bool rotates() const {
    return kind == Kind::Lookup || kind == Kind::Pick || kind == Kind::Bit || kind == Kind::Lift;
  }
  bool isInexactWindow() const { return kind == Kind::Window && !numbers[1]; }
  uint64_t wideNumber(size_t index) const {
    return uint32_t(numbers[2 * index]) | uint64_t(numbers[2 * index + 1]) << 32;
  }
  NodeId selector() const { return operands[0].node; }
};

/// The numbers of a Read node.
struct ReadNumbers {
  explicit ReadNumbers(const Node &read)
      : parameter(read.numbers[0]), stride(read.numbers[1]),
        index{read.numbers[2], read.numbers.slice(3, read.operands.size()),
              read.numbers.drop_front(3 + read.operands.size())} {}

  bool isClear() const { return parameter < 0; }

  int parameter, stride;
  digit::BitIndex index;
};

/// A Choice node in its parts.
struct ChoiceParts {
  explicit ChoiceParts(const Node &choice)
      : bits(choice.operands.take_front(choice.numbers[0])),
        leaves(choice.operands.drop_front(bits.size())), nodes(choice.numbers.drop_front()) {}

  llvm::ArrayRef<Digit> bits, leaves;
  llvm::ArrayRef<int> nodes;
};

/// One bit of a public value, in two's complement.
struct PublicBit {
  mlir::Operation *value = nullptr;
  unsigned bit = 0;
};

/// Operands come before their users. Nodes that no result depends on are never evaluated.
struct Circuit {
  std::vector<Node> nodes;
  std::vector<Digit> results;
  std::vector<PublicBit> slots;
  std::vector<TableBits> tables;
  llvm::BumpPtrAllocator storage;

  Interval rangeOf(Digit digit) const {
    if (digit.isConstant())
      return {digit.offset, digit.offset};
    Interval range = nodes[digit.node].range;
    int a = digit.scale * range.lo + digit.offset, b = digit.scale * range.hi + digit.offset;
    return {std::min(a, b), std::max(a, b)};
  }
};

} // namespace lutc
