#include "compiler/Transforms/Implications.h"

#include "dialect/Lut/Ranges.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr unsigned maxFacts = 64;

/// Ranges that hold under one assumption, found by going from results back to operands.
class Facts {
public:
  void learn(Value value, const Range &range) {
    if (contradictory || learned == maxFacts || range.contains(boundOf(value)))
      return;
    std::optional<Range> bound = intersect(boundOf(value), range);
    if (range.lo > range.hi || !bound) {
      contradictory = true;
      return;
    }
    ++learned;
    bounds[value] = *bound;
    learnOperands(value.getDefiningOp(), *bound);
  }

  bool prove(Value value, const Range &range) const {
    return contradictory || range.contains(boundOf(value));
  }

private:
  Range boundOf(Value value) const {
    auto found = bounds.find(value);
    return found == bounds.end() ? rangeOf(value) : found->second;
  }

  void learnOperands(Operation *op, const Range &result) {
    TypeSwitch<Operation *>(op)
        .Case([&](SumOp sum) { learnFromSum(sum, result); })
        .Case([&](SelectOp select) { learnFromSelect(select, result); })
        // A comparison's range shrinks only to one value.
        .Case([&](LessOp less) { learnOrder(less.getLhs(), less.getRhs(), result.lo == 1); })
        .Case([&](EqualOp equal) {
          learnEquality(equal.getLhs(), equal.getRhs(), result.lo == 1);
          learnEquality(equal.getRhs(), equal.getLhs(), result.lo == 1);
        })
        .Case<AndOp, OrOp>([&](auto) {
          auto isBit = [](Value value) { return Range{0, 1}.contains(rangeOf(value)); };
          int decisive = isa<AndOp>(op);
          if (llvm::all_of(op->getOperands(), isBit) && result == Range{decisive, decisive})
            for (Value operand : op->getOperands())
              learn(operand, result);
        })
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

  void learnFromSelect(SelectOp select, const Range &result) {
    for (int taken : {1, 0}) {
      if (intersect(result, boundOf(taken ? select.getIfFalse() : select.getIfTrue())))
        continue;
      learn(select.getCondition(), {taken, taken});
      learn(taken ? select.getIfTrue() : select.getIfFalse(), result);
    }
  }

  void learnOrder(Value a, Value b, bool isLess) {
    auto [small, large] = isLess ? std::pair(a, b) : std::pair(b, a);
    learn(small, {boundOf(small).lo, boundOf(large).hi - int(isLess)});
    learn(large, {boundOf(small).lo + int(isLess), boundOf(large).hi});
  }

  void learnEquality(Value value, Value other, bool isEqual) {
    Range bound = boundOf(value), otherBound = boundOf(other);
    if (isEqual)
      learn(value, otherBound);
    else if (otherBound.isSingle())
      learn(value,
            {bound.lo + int(bound.lo == otherBound.lo), bound.hi - int(bound.hi == otherBound.lo)});
  }

  llvm::SmallDenseMap<Value, Range, 8> bounds;
  unsigned learned = 0;
  bool contradictory = false;
};

} // namespace

bool implies(Value known, const Range &knownRange, Value subject, const Range &range) {
  Facts facts;
  facts.learn(known, knownRange);
  return facts.prove(subject, range);
}

} // namespace lutc::lut
