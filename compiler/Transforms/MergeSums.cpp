// Merges each sum with the sums that only it uses, so that carries are propagated once. It works
// from the outermost sum inward, and so writes the weights of a long chain only once.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// Weights of up to this many bits cost about the same.
constexpr unsigned smallWeightBits = 8;

bool shouldMerge(SumOp outer, SumOp inner, const BigInt &weight) {
  if (!inner->hasOneUse() || isPublic(inner) != isPublic(outer))
    return false;
  // Multiplying out a large weight would turn one long multiplication into one for each term.
  return inner.getNumOperands() == 1 || exactLog2(abs(weight)) ||
         llvm::all_of(llvm::seq(inner.getNumOperands()), [&](size_t index) {
           return bitLength(weight * inner.getWeight(index)) <= smallWeightBits;
         });
}

Value merge(Builder &builder, SumOp outer) {
  SmallVector<Term> terms, pending{{outer, 1}};
  BigInt constant;
  size_t sums = 0;
  while (!pending.empty()) {
    Term term = pending.pop_back_val();
    auto sum = term.value.getDefiningOp<SumOp>();
    if (!sum || (sum != outer && !shouldMerge(outer, sum, term.weight))) {
      terms.push_back(std::move(term));
      continue;
    }
    ++sums;
    constant += term.weight * sum.getConstantValue();
    for (size_t index : llvm::reverse(llvm::seq(sum.getNumOperands())))
      pending.push_back({sum.getOperand(index), term.weight * sum.getWeight(index)});
  }
  return sums > 1 ? builder.sum(outer.getLoc(), terms, constant) : Value();
}

} // namespace

void mergeSums(Rewriter &rewriter) {
  rewriter.sweepBackward([&](Operation *op) {
    auto sum = dyn_cast<SumOp>(op);
    return sum ? merge(rewriter.getBuilder(), sum) : Value();
  });
}

} // namespace lutc::lut
