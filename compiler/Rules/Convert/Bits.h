// From digits to GGSW bits, and the reads and diagrams that those drive.
#pragma once

#include "compiler/Rules/Arithmetic.h"

namespace lutc {

/// The low `count` bits of a value in normal form, in two's complement.
llvm::SmallVector<GgswBit> bitsOf(RuleBuilder &builder, const Integer &value, unsigned count);

/// Cuts a value in normal form into digits that one circuit bootstrap can take. Digits are never
/// joined, so a bit is the same node for every value that has it.
llvm::SmallVector<DigitColumn> bootstrapColumns(RuleBuilder &builder, const Integer &value);
/// The same bits from such columns.
llvm::SmallVector<GgswBit> bitsOf(RuleBuilder &builder, llvm::ArrayRef<DigitColumn> columns,
                                  unsigned count);

/// An index in normal form, as the bits that are not constant.
class IndexBits {
public:
  IndexBits(RuleBuilder &builder, const Integer &value);
  /// Any number that these bits can make, from the lowest bit up.
  explicit IndexBits(llvm::ArrayRef<GgswBit> all);

  digit::BitIndex index() const { return {base, weights, fields}; }

  llvm::SmallVector<NodeId> bits;

private:
  void addBits(llvm::ArrayRef<GgswBit> all);

  int base = 0;
  llvm::SmallVector<int> weights, fields;
};

/// `vertical-packing`: Guimarães, "Accelerating FHE for arbitrary computation", section 2.5.1.
llvm::SmallVector<Digit, 8> readVertically(RuleBuilder &builder, const IndexBits &index,
                                           const TableBits &table, const EntryLayout &layout);

/// The digits of the entry that a Read or Tally node leads to.
llvm::SmallVector<Digit, 8> entriesOf(RuleBuilder &builder, NodeId read, const TableBits &table,
                                      const EntryLayout &layout);

/// Nothing if it takes more nodes than allowed.
std::optional<Digit> chooseByIndex(RuleBuilder &builder, const IndexBits &index,
                                   llvm::function_ref<Digit(size_t)> entry,
                                   size_t maxNodes = std::numeric_limits<size_t>::max());

/// A diagram may run again for each digit that it selects, if they then have at most this many
/// nodes in all. That keeps nested diagrams from growing exponentially.
inline constexpr size_t maxRepeatedNodes = 384;

} // namespace lutc
