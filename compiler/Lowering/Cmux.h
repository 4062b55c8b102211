// Lowerings by CMUXes, which cost a few hundredths of a rotation once their bits are GGSW.
#pragma once

#include "compiler/Lowering/Integer.h"

namespace lutc {

/// The two's complement bits of a value in normal form.
llvm::SmallVector<GgswBit> bitsOf(CircuitBuilder &builder, const Integer &value);

/// An index in normal form, as the bits that are not constant.
class IndexBits {
public:
  IndexBits(CircuitBuilder &builder, const Integer &value);
  /// Any number that these bits can make, from the lowest bit up.
  explicit IndexBits(llvm::ArrayRef<GgswBit> all);

  digit::BitIndex index() const { return {base, weights, fields}; }

  llvm::SmallVector<NodeId> bits;

private:
  void addBits(llvm::ArrayRef<GgswBit> all);

  int base = 0;
  llvm::SmallVector<int> weights, fields;
};

/// A guess, in rotations, at what these bits and CMUXes add. It only picks between lowerings: the
/// planner prices the circuits that result.
double cmuxCost(const CircuitBuilder &builder, llvm::ArrayRef<NodeId> bits, double cmuxes);

/// The coefficients that a vertical packing runs through, for entries of so many digits.
double coefficientsToRead(const digit::BitIndex &index, size_t digits);
/// The CMUXes that turn the polynomial that it chooses.
size_t turnsToRead(const digit::BitIndex &index, size_t digits);
double cmuxesToRead(const digit::BitIndex &index, size_t digits);

llvm::SmallVector<Digit, 8> readVertically(CircuitBuilder &builder, const IndexBits &index,
                                           const TableBits &table, const EntryLayout &layout);
/// Nothing if some digit's diagram has many nodes.
std::optional<llvm::SmallVector<Digit, 8>> readAsDiagrams(CircuitBuilder &builder,
                                                          const IndexBits &index,
                                                          const TableBits &table,
                                                          llvm::ArrayRef<EntryDigit> parts);

/// Nothing if it takes more nodes than allowed.
std::optional<Digit> chooseByIndex(CircuitBuilder &builder, const IndexBits &index,
                                   llvm::function_ref<Digit(size_t)> entry,
                                   size_t maxNodes = std::numeric_limits<size_t>::max());

// These give nothing unless the configuration allows diagrams, and they are forced or cheaper.

enum class Relation { Less, Equal };
std::optional<Digit> tryCompareByDiagram(CircuitBuilder &builder, Relation relation,
                                         const Integer &a, const Integer &b);
std::optional<Integer> trySelectByDiagram(CircuitBuilder &builder, Digit condition,
                                          const Integer &ifTrue, const Integer &ifFalse);
/// For an index that is a sum of a few diagrams' yes or no, as that of a small decision tree is.
std::optional<Integer> tryReadByTests(CircuitBuilder &builder, const Integer &index, size_t digits,
                                      llvm::function_ref<BigInt(size_t)> entry);

} // namespace lutc
