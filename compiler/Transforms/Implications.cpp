#include "compiler/Transforms/Implications.h"

#include "compiler/Transforms/Rewriter.h"
#include "dialect/Lut/Relations.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr unsigned maxSteps = 64;

/// Ranges that hold under some assumptions, found by going from results back to operands.
class Facts {
public:
  explicit Facts(unsigned &stepsLeft) : stepsLeft(&stepsLeft) {}

  std::optional<Range> solve(const Assumption &subject, const Assumption &condition) {
    // The subject's operands come last, so that its cases are tried under the condition.
    bounds[subject.value] = subject.range;
    learn(condition.value, condition.range);
    learnOperands(subject.value.getDefiningOp(), boundOf(subject.value));
    if (subject.value.getDefiningOp<SumOp>() && !contradictory)
      learnFromDifferences(subject.value);
    return contradictory ? std::nullopt : std::optional(boundOf(subject.value));
  }

private:
  void learnFromDifferences(Value sum) {
    Relations relations(/*trustsNarrows=*/false);
    for (const Difference &difference : differences)
      relations.assume(difference);
    if (std::optional<Relations::Bound> bound = relations.bound(relations.formOf(sum))) {
      std::optional<Range> common = intersect(boundOf(sum), bound->range);
      contradictory = !common;
      bounds[sum] = common.value_or(bound->range);
    }
  }

  void learn(Value value, const Range &range) {
    if (contradictory || range.contains(boundOf(value)))
      return;
    std::optional<Range> bound = intersect(boundOf(value), range);
    if (range.lo > range.hi || !bound) {
      contradictory = true;
    } else if (*stepsLeft > 0) {
      --*stepsLeft;
      bounds[value] = *bound;
      learnOperands(value.getDefiningOp(), *bound);
    }
  }

  Range boundOf(Value value) const {
    auto found = bounds.find(value);
    return found == bounds.end() ? rangeOf(value) : found->second;
  }

  void learnOperands(Operation *op, const Range &result) {
    TypeSwitch<Operation *>(op)
        .Case([&](SumOp sum) { learnFromSum(sum, result); })
        .Case([&](SelectOp select) { learnFromSelect(select, result); })
        .Case([&](LessOp less) {
          if (result.isSingle())
            learnOrder(less.getLhs(), less.getRhs(), result.lo == 1);
        })
        .Case([&](EqualOp equal) {
          if (!result.isSingle())
            return;
          learnEquality(equal.getLhs(), equal.getRhs(), result.lo == 1);
          learnEquality(equal.getRhs(), equal.getLhs(), result.lo == 1);
        })
        .Case<AndOp, OrOp>([&](auto) {
          if (llvm::all_of(op->getOperands(), isBit))
            learnFromExtreme(op, result, isa<OrOp>(op));
        })
        .Case<MinOp, MaxOp>([&](auto) { learnFromExtreme(op, result, isa<MaxOp>(op)); })
        .Case([&](NarrowOp narrow) {
          if (rangeOf(narrow).contains(boundOf(narrow.getInput())))
            learn(narrow.getInput(), result);
        });
  }

  void learnFromSum(SumOp sum, const Range &result) {
    if (sum.getNumOperands() != 1 || sum.getWeight(0) == 0)
      return;
    BigInt weight = sum.getWeight(0), constant = sum.getConstantValue();
    Range scaled = scaleRange({result.lo - constant, result.hi - constant}, sgn(weight));
    learn(sum.getOperand(0),
          {-floorDiv(-scaled.lo, abs(weight)), floorDiv(scaled.hi, abs(weight))});
  }

  /// One of two cases holds. What both of them show is kept.
  void learnEither(function_ref<void(Facts &, int)> learnCase) {
    Facts first = *this, second = *this;
    learnCase(first, 0);
    learnCase(second, 1);
    if (first.contradictory || second.contradictory) {
      *this = first.contradictory ? second : first;
      return;
    }
    for (auto &[value, bound] : first.bounds)
      bounds[value] = hull(bound, second.boundOf(value));
  }

  void learnFromSelect(SelectOp select, const Range &result) {
    learnEither([&](Facts &facts, int taken) {
      facts.learn(select.getCondition(), {taken, taken});
      facts.learn(taken ? select.getIfTrue() : select.getIfFalse(), result);
    });
  }

  /// Neither operand goes beyond the result, and one of them equals it.
  void learnFromExtreme(Operation *op, const Range &result, bool isMax) {
    for (Value operand : op->getOperands())
      learn(operand,
            isMax ? Range{boundOf(operand).lo, result.hi} : Range{result.lo, boundOf(operand).hi});
    learnEither([&](Facts &facts, int which) { facts.learn(op->getOperand(which), result); });
  }

  void learnOrder(Value a, Value b, bool isLess) {
    auto [small, large] = isLess ? std::pair(a, b) : std::pair(b, a);
    differences.push_back({large, small, {int(isLess), rangeOf(large).hi - rangeOf(small).lo}});
    contradictory |= differences.back().range.lo > differences.back().range.hi;
    learn(small, {boundOf(small).lo, boundOf(large).hi - int(isLess)});
    learn(large, {boundOf(small).lo + int(isLess), boundOf(large).hi});
  }

  void learnEquality(Value value, Value other, bool isEqual) {
    Range bound = boundOf(value), otherBound = boundOf(other);
    if (isEqual)
      differences.push_back({value, other, {0, 0}});
    if (isEqual)
      learn(value, otherBound);
    else if (otherBound.isSingle())
      learn(value,
            {bound.lo + int(bound.lo == otherBound.lo), bound.hi - int(bound.hi == otherBound.lo)});
  }

  llvm::SmallDenseMap<Value, Range, 8> bounds;
  SmallVector<Difference, 2> differences;
  /// Shared with the copies that try cases.
  unsigned *stepsLeft;
  bool contradictory = false;
};

} // namespace

std::optional<Range> boundUnder(const Assumption &subject, const Assumption &condition) {
  unsigned stepsLeft = maxSteps;
  return Facts(stepsLeft).solve(subject, condition);
}

} // namespace lutc::lut
