// `tensor-product`: sums of products of ciphertexts, with no rotation.
#pragma once

#include "runtime/bootstrap/Ggsw.h"

namespace lutc {

/// One thread's working memory for one key.
struct TensorScratch {
  explicit TensorScratch(const GgswKey &key);

  GgswScratch ggsw;
  /// The right side, as the rows that the left side's digits multiply.
  Buffer matrix;
  RingScratch ring;
  std::vector<Torus> left, right, term, switched;
  std::vector<LweView> reversed;
};

/// Every operand's phase is an integer over 2^bits. Coefficient 0 of `out` gets the sum of
/// `left[i]` times `right[i]`, in the same form. There must be from 1 to N/2 pairs.
void tensorProduct(GlweRef out, std::span<const LweView> left, std::span<const LweView> right,
                   int bits, const GgswKey &key, TensorScratch &scratch);

} // namespace lutc
