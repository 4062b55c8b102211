// One product as a sum of products of wide limbs.
#include "compiler/Rules/Wide.h"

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

const Rule multiplyWideLimbs{.build = multiplyByLimbs<wideLimbs>, .form = ValueForm::Wide};
const Rule multiplyNarrowLimbs{.build = multiplyByLimbs<narrowLimbs>, .form = ValueForm::Wide};

} // namespace lutc
