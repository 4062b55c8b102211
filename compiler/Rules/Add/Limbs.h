// How the factors of a sum of products are cut, so that sums of their limbs' products are wide
// values.
#pragma once

#include "compiler/Rules/Arithmetic.h"

namespace lutc {

struct Multiplication {
  /// If either is public or constant, it is `b`; otherwise `a` is the wider.
  const Integer *a, *b;
  BigInt weight;
};

struct Limb {
  Integer value;
  unsigned shift = 0;
};

/// A digit goes whole to the limb that it starts in, so a limb may have more than `width` bits.
std::vector<Limb> limbsOf(RuleBuilder &builder, const Integer &value, unsigned width);

struct LimbWidths {
  unsigned left = allBits, right = allBits;
};

/// For sums of at most `mostBits`, of products of two encrypted factors or of one and a known one.
LimbWidths widthsForTensors(RuleBuilder &builder, llvm::ArrayRef<Multiplication> products,
                            unsigned mostBits, unsigned neededBits);
LimbWidths widthsForScales(llvm::ArrayRef<Multiplication> products, unsigned mostBits,
                           unsigned neededBits);

} // namespace lutc
