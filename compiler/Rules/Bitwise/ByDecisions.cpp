// Each bit of the result as a small diagram, which takes no rotation until it has grown too large.
#include "compiler/Rules/Convert/Decisions.h"

namespace lutc {

using lut::Binary;

static std::optional<Integer> bitwiseByDecisions(RuleBuilder &builder, Binary kind,
                                                 const Integer &a, const Integer &b) {
  if (a.range.isSingle() || b.range.isSingle())
    return std::nullopt;
  Range range = lut::binaryRange(kind, a.range, b.range);
  size_t runs = kind == Binary::Xor ? 2 : 1;
  llvm::SmallVector<Digit> bits = decidedBits(builder, a, range.bits(), runs);
  for (auto [bit, other] : llvm::zip(bits, decidedBits(builder, b, range.bits(), runs))) {
    std::array both{bit, other};
    if (builder.nodesOf(bit) > builder.nodesOf(other) ||
        (!other.isConstant() && builder.isPublicDecision(other)))
      std::swap(both[0], both[1]);
    bit = builder.decide(both, [&](llvm::ArrayRef<int> x) {
      return kind == Binary::And ? x[0] & x[1] : kind == Binary::Or ? x[0] | x[1] : x[0] ^ x[1];
    });
  }
  return fromBits(bits, range);
}

const Rule bitwiseDecisions{
    .build = bitwiseByDecisions, .form = ValueForm::Decisions, .needs = {Technique::CmuxDiagram}};

} // namespace lutc
