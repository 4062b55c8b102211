// A selection that stays a decision: a small number whole, as in a decision tree, and any other bit
// by bit.
#include "compiler/Rules/Convert/Decisions.h"

namespace lutc {

static std::optional<Integer> selectByDecisions(RuleBuilder &builder, Digit condition,
                                                const Integer &ifTrue, const Integer &ifFalse) {
  auto choose = [](llvm::ArrayRef<int> x) { return x[2] ? x[1] : x[0]; };
  Range range = lut::hull(ifTrue.range, ifFalse.range);
  std::optional<Digit> high = asOneDecision(builder, ifTrue), low = asOneDecision(builder, ifFalse);
  if (high && low)
    return Integer{
        {Term{builder.decide({*low, *high, decided(builder, condition, 1)}, choose)}}, 0, range};

  Digit test = decided(builder, condition, range.bits());
  llvm::SmallVector<Digit> bits = decidedBits(builder, ifFalse, range.bits(), 1);
  for (auto [bit, other] : llvm::zip(bits, decidedBits(builder, ifTrue, range.bits(), 1)))
    bit = bit == other ? bit : builder.decide({bit, other, test}, choose);
  return fromBits(bits, range);
}

const Rule selectDecisions{.build = selectByDecisions,
                           .form = ValueForm::Decisions,
                           .techniques = {Technique::CmuxDiagram}};

} // namespace lutc
