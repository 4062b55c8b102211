// The GGSW bits of one operand choose among the other's bits, their negations and constants. Only
// the first takes rotations, which pays if it meets many others.
#include "compiler/Rules/Convert/Bits.h"

namespace lutc {

using lut::Binary;

template <bool RightChooses>
static std::optional<Integer> bitwiseByDiagram(RuleBuilder &builder, Binary kind,
                                               const Integer &left, const Integer &right) {
  if (isPublic(builder, left) || isPublic(builder, right))
    return std::nullopt;
  Range range = lut::binaryRange(kind, left.range, right.range);
  if (left.range.lo < 0 || right.range.lo < 0)
    return std::nullopt;
  Integer chooser = normalize(builder, RightChooses ? right : left),
          chosen = normalize(builder, RightChooses ? left : right);
  llvm::SmallVector<Term> digits;
  for (auto [shift, bit] : llvm::enumerate(bitsOf(builder, chooser, range.bits()))) {
    Digit other = field(builder, chosen, shift, shift + 1);
    auto resultIf = [&](bool isSet) {
      return builder.map(other, [&, x = int(isSet != bit.isNegated)](int y) {
        return kind == Binary::And ? x & y : kind == Binary::Or ? x | y : x ^ y;
      });
    };
    Digit low = resultIf(false), high = resultIf(true);
    digits.push_back(
        {bit.isConstant() || low == high ? low : builder.choose(bit.node, {low, high}, {0, ~0, ~1}),
         unsigned(shift)});
  }
  return fromDigits(digits, range);
}

const Rule bitwiseDiagramLeft{
    .build = bitwiseByDiagram<false>, .form = ValueForm::Bits, .needs = {Technique::CmuxDiagram}};
const Rule bitwiseDiagramRight{
    .build = bitwiseByDiagram<true>, .form = ValueForm::Bits, .needs = {Technique::CmuxDiagram}};

} // namespace lutc
