// A product as a decision for each pair of bits, for tallies to add up.
#include "compiler/Rules/Convert/Decisions.h"

namespace lutc {

/// A program with more pairs of bits would take too much code.
constexpr size_t mostPairs = 1 << 17;

static std::optional<Integer> multiplyByDecisions(RuleBuilder &builder, const Integer &a,
                                                  const Integer &b, unsigned neededBits) {
  if (isPublic(builder, a))
    return isPublic(builder, b) ? std::nullopt : multiplyByDecisions(builder, b, a, neededBits);
  unsigned widthA = a.range.bits(), widthB = b.range.bits();
  if (size_t(widthA) * widthB * builder.instances > mostPairs)
    return std::nullopt;
  llvm::SmallVector<Digit> left = decidedBits(builder, a, widthA, 2 * size_t(widthB)),
                           right = decidedBits(builder, b, widthB, 2 * size_t(widthA));
  bool isSquare = &a == &b;
  Integer total{{},
                0,
                isSquare ? lut::squareRange(a.range)
                         : lut::binaryRange(lut::Binary::Mul, a.range, b.range)};
  for (unsigned i = 0; i < widthA; ++i)
    for (unsigned j = isSquare ? i : 0; j < widthB; ++j) {
      unsigned shift = i + j + (isSquare && i != j);
      if (shift >= neededBits) {
        total.validBits = neededBits;
        continue;
      }
      bool isNegative = (a.range.lo < 0 && i + 1 == widthA) != (b.range.lo < 0 && j + 1 == widthB);
      Digit both =
          builder.decide({right[j], left[i]}, [](llvm::ArrayRef<int> x) { return x[0] & x[1]; });
      total.terms.push_back({isNegative ? -1 * both : both, shift});
    }
  return total;
}

const Rule multiplyDecisions{
    .build = multiplyByDecisions, .form = ValueForm::Decisions, .needs = {Technique::CmuxDiagram}};

} // namespace lutc
