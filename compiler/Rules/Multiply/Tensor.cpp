// A product of wide values: one `tensor-product` if it has few enough bits, or a sum of products of
// limbs.
#include "compiler/Rules/Wide.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {

template <const LimbLimits &Limits>
static std::optional<Integer> multiplyByLimbs(RuleBuilder &builder, const Integer &a,
                                              const Integer &b, unsigned neededBits) {
  if (!isPublic(builder, a) && !isPublic(builder, b) &&
      builder.limits.avoid.contains(Technique::TensorProduct))
    return std::nullopt;
  Factors factors{lut::Binary::Mul, a, b};
  return sumOfProducts(builder, Weighted{a, 1, nullptr, &factors}, 0, neededBits, Limits);
}

static std::optional<Integer> multiplyWide(RuleBuilder &builder, const Integer &a, const Integer &b,
                                           unsigned neededBits) {
  if (isPublic(builder, a) || isPublic(builder, b))
    return multiplyByLimbs<wideLimbs>(builder, a, b, neededBits);
  Integer result{{}, 0, lut::binaryRange(lut::Binary::Mul, a.range, b.range)};
  result.wide = {.gain = 0, .hasProduct = true};
  if (std::min(spanBits(result.range), neededBits) > maxProductBits)
    return std::nullopt;
  llvm::SmallVector<NodeId, 2> factors;
  for (const Integer *operand : {&a, &b}) {
    // The bound on a product's error needs Gaussian errors in its operands.
    bool isUnfit = operand->wide.hasProduct || operand->validBits < neededBits;
    Integer wide = toWide(builder, isUnfit ? normalize(builder, *operand) : *operand);
    if (!wide.isWide())
      return std::nullopt;
    factors.push_back(builder.wideSum(WideTerm{wide.wide.node}, lowWord(wide.constant)));
    result.validBits = std::min(result.validBits, wide.validBits);
    result.wide.gain += wide.wide.gain / 2;
  }
  if (!fitsWide(result.range, neededBits, result.wide))
    return std::nullopt;
  result.wide.node = builder.product(factors[0], factors[1]);
  return result;
}

const Rule multiplyTensor{
    .build = multiplyWide, .form = ValueForm::Wide, .techniques = {Technique::TensorProduct}};
const Rule multiplyNarrowLimbs{.build = multiplyByLimbs<narrowLimbs>, .form = ValueForm::Wide};

} // namespace lutc
