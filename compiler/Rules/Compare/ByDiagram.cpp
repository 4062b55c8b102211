// A comparison as a `cmux-diagram`: Guimarães, "Accelerating FHE for arbitrary computation",
// section 3.5. From the largest term of the difference down, each either decides or passes on what
// is left to make up. With k numbers, that has about k values.
#include "compiler/Circuit/Composition.h"
#include "compiler/Rules/Compare/Extreme.h"
#include "compiler/Rules/Convert/Decisions.h"

namespace lutc {
namespace {

class SignDiagram {
public:
  SignDiagram(RuleBuilder &builder, Relation relation, const Integer &value)
      : builder(builder), relation(relation), start(value.constant) {
    ConversionScope scope(builder, value);
    for (const Term &given : value.terms)
      for (const Term &term : decidedTerms(builder, given, 1))
        if (term.digit.isConstant())
          start += BigInt(term.digit.offset) << term.shift;
        else
          levels.push_back({term, BigInt(builder.sizeOf(term.digit) - 1) << term.shift});
    // Of equal terms, the lower runs more often, and a public bit costs nothing to run.
    auto rank = [&](const Level &level) {
      return builder.isPublicDecision(level.term.digit) ? 0 : builder.nodesOf(level.term.digit);
    };
    llvm::stable_sort(levels, [&](const Level &a, const Level &b) {
      return a.span != b.span ? a.span < b.span : rank(a) < rank(b);
    });
    for (const Level &level : levels) {
      auto [lo, hi] = builder.rangeOf(level.term.digit);
      const Range &below = rests.back();
      rests.push_back({below.lo + (BigInt(lo) << level.term.shift),
                       below.hi + (BigInt(hi) << level.term.shift)});
    }
  }

  std::optional<Digit> build() {
    if (std::optional<bool> known = outcome(levels.size(), start))
      return Digit::constant(*known);
    if (!findStates())
      return std::nullopt;
    Composition composition(
        builder, llvm::map_to_vector(levels, [](const Level &level) { return level.term.digit; }));
    for (auto [i, level] : llvm::enumerate(levels))
      for (auto &[sum, branch] : level.states)
        branch = composition.on(i, [&](int value) {
          BigInt next = sum + (BigInt(value) << level.term.shift);
          std::optional<bool> known = outcome(i, next);
          return known ? composition.leaf(*known) : levels[i - 1].states.at(next);
        });
    return composition.finish(levels.back().states.at(start));
  }

private:
  struct Level {
    Term term;
    BigInt span;
    /// By the sum of the terms above, where that leaves the outcome open.
    std::map<BigInt, Branch> states;
  };

  std::optional<bool> outcome(size_t termsLeft, const BigInt &sum) const {
    BigInt lo = sum + rests[termsLeft].lo, hi = sum + rests[termsLeft].hi;
    if (relation == Relation::Less)
      return hi < 0 || lo >= 0 ? std::optional(hi < 0) : std::nullopt;
    return hi < 0 || lo > 0 || lo == hi ? std::optional(lo == 0 && hi == 0) : std::nullopt;
  }

  /// False once they take more nodes than the bits of the terms are worth.
  bool findStates() {
    levels.back().states[start];
    size_t nodes = 0, limit = nodesWorthABit * std::min<size_t>(levels.size(), rests.back().bits());
    for (size_t i = levels.size(); i-- > 0;) {
      auto &[term, span, states] = levels[i];
      if (builder.sizeOf({term.digit.node, 1, 0}) == 2)
        term.digit = decided(builder, term.digit, std::max<size_t>(states.size(), 1));
      // Each term runs once in any case.
      limit += builder.nodesOf(term.digit);
      nodes += states.size() * builder.nodesOf(term.digit);
      if (nodes > limit)
        return false;
      llvm::ArrayRef<Digit> leaves = builder.leavesOf(term.digit);
      builder.spend(12 * states.size() * leaves.size());
      for (const BigInt &sum : llvm::make_first_range(states))
        for (Digit leaf : leaves)
          if (BigInt next =
                  sum + (BigInt(term.digit.scale * leaf.offset + term.digit.offset) << term.shift);
              !outcome(i, next))
            levels[i - 1].states[next];
    }
    return true;
  }

  RuleBuilder &builder;
  const Relation relation;
  BigInt start;
  /// The smallest first.
  std::vector<Level> levels;
  /// Of the sum of the first so many.
  std::vector<Range> rests{Range{0, 0}};
};

/// One chain takes as many of them as a diagram may.
Digit allZeroByChains(RuleBuilder &builder, llvm::ArrayRef<Digit> digits) {
  auto tests = llvm::map_to_vector(digits, [&](Digit digit) {
    return decided(builder, builder.map(digit, [](int value) { return value != 0; }), 1);
  });
  llvm::SmallVector<Digit> chains;
  for (llvm::ArrayRef<Digit> rest = tests; !rest.empty();) {
    size_t count = 0;
    for (size_t nodes = 0; count < rest.size() && nodes < mostNodes; ++count)
      nodes += builder.nodesOf(rest[count]);
    Composition chain(builder, rest.take_front(count));
    Branch below = chain.leaf(0);
    for (size_t i = 0; i < count; ++i)
      below = chain.on(i, [&](int value) { return value ? chain.leaf(1) : below; });
    chains.push_back(chain.finish(below));
    rest = rest.drop_front(count);
  }
  return chains.size() == 1 ? -1 * chains[0] + 1 : allZeroByChains(builder, chains);
}

/// Without `TakesTerms`, both sides first propagate their carries.
template <bool TakesTerms>
std::optional<Digit> compareByDiagram(RuleBuilder &builder, Relation relation, const Integer &a,
                                      const Integer &b) {
  if (auto extreme = asAllZero(builder, relation, a, b); extreme && !extreme->digits.empty())
    return extreme->answer(allZeroByChains(builder, extreme->digits));
  auto isPending = [](const Integer &value) {
    return TakesTerms && !value.isNormal && !value.isWide() && value.validBits == allBits;
  };
  auto sideOf = [&](const Integer &value) {
    if (value.range.isSingle() || isPending(value))
      return value;
    return fromBits(decidedBits(builder, value, value.range.bits(), 2), value.range);
  };
  Integer left = sideOf(a), right = sideOf(b);
  return decideSign(builder, relation, subtract(builder, left, right));
}

} // namespace

std::optional<Digit> decideSign(RuleBuilder &builder, Relation relation, const Integer &value) {
  assert(value.validBits == allBits);
  return SignDiagram(builder, relation, value).build();
}

const Rule compareDiagram{.build = compareByDiagram<false>,
                          .form = ValueForm::Bits,
                          .techniques = {Technique::CmuxDiagram}};
const Rule compareTerms{.build = compareByDiagram<true>,
                        .form = ValueForm::Decisions,
                        .techniques = {Technique::CmuxDiagram},
                        .fallback = &compareDiagram};

} // namespace lutc
