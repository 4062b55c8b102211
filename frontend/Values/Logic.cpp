#include "frontend/Values/Logic.h"

namespace lutc::frontend {

using lut::Binary;

namespace {

/// Bounds the cost of each link in a long chain of conditions.
constexpr size_t mostFacts = 1024;

const std::vector<Value> &factsWhen(const Value &condition, bool outcome) {
  static const std::vector<Value> none;
  const auto &facts = condition.scalar().facts;
  return facts ? facts->when(outcome) : none;
}

/// `condition` has just been made, and nothing else holds it. Even one whose outcome is known keeps
/// its facts: terms that cancel can decide it without narrowing what it compared.
Value withFacts(Value condition, Facts facts) {
  if (!facts.whenTrue.empty() || !facts.whenFalse.empty())
    const_cast<Scalar &>(condition.scalar()).facts = std::make_unique<Facts>(std::move(facts));
  return condition;
}

template <class List>
auto findAbout(List &facts, const Value &fact) {
  return llvm::find_if(facts, [&](const Value &other) { return rootOf(other) == rootOf(fact); });
}

} // namespace

mlir::Value Logic::emitRoot(const Value &a, unsigned fraction) {
  return circuit.emit(arithmetic.rescale(a.range().isSingle() ? a : rootOf(a), fraction));
}

Facts Logic::factsOf(Binary kind, const Value &a, const Value &b) {
  Facts facts;
  auto learn = [&](std::vector<Value> &list, const Value &subject, const Range &bounds) {
    std::optional<Range> range = lut::intersect(subject.range(), bounds);
    if (range && *range != subject.range() && !subject.isBool())
      list.push_back(values.narrowed(subject, std::move(*range)));
  };
  const Range &left = a.range(), &right = b.range();
  if (kind == Binary::Less) {
    learn(facts.whenTrue, a, {left.lo, right.hi - 1});
    learn(facts.whenTrue, b, {left.lo + 1, right.hi});
    learn(facts.whenFalse, a, {right.lo, left.hi});
    learn(facts.whenFalse, b, {right.lo, left.hi});
    return facts;
  }
  for (auto [subject, other] : {std::pair(&a, &right), std::pair(&b, &left)}) {
    const Range &own = subject->range();
    learn(facts.whenTrue, *subject, *other);
    if (other->isSingle())
      learn(facts.whenFalse, *subject,
            {own.lo + int(own.lo == other->lo), own.hi - int(own.hi == other->lo)});
  }
  return facts;
}

Value Logic::compare(Binary kind, const Value &a, const Value &b) {
  unsigned fraction = std::max(a.fraction(), b.fraction());
  Value left = arithmetic.rescale(a, fraction), right = arithmetic.rescale(b, fraction);
  if (a.isConstant() && b.isConstant())
    return values.boolean(lut::evaluate(kind, left.range().lo, right.range().lo) != 0);
  const Type *shape = values.types.boolean();
  if (Range outcomes = lut::binaryRange(kind, left.range(), right.range()); outcomes.isSingle())
    return values.known(shape, outcomes.lo, 0);
  mlir::Value first = emitRoot(a, fraction), second = emitRoot(b, fraction);
  mlir::Value result = circuit.builder.binary(circuit.here(), kind, first, second);
  return withFacts(circuit.adopt(result, shape, 0), factsOf(kind, left, right));
}

Value Logic::less(const Value &a, const Value &b) {
  if (a.isConstant() && b.isConstant())
    return a.isScalar() && b.isScalar() ? compare(Binary::Less, a, b)
                                        : values.boolean(rationalOf(a) < rationalOf(b));
  // A constant becomes the multiple of the other side's step that gives the same answers.
  if (a.isConstant())
    return compare(Binary::Less,
                   values.constant(unitsBelow(rationalOf(a), b.fraction()), b.fraction()), b);
  if (b.isConstant())
    return compare(Binary::Less, a,
                   values.constant(-unitsBelow(-rationalOf(b), a.fraction()), a.fraction()));
  return compare(Binary::Less, a, b);
}

Value Logic::equalLeaves(const Value &a, const Value &b) {
  if (a.isConstant() && b.isConstant())
    return a.isScalar() && b.isScalar() ? compare(Binary::Equal, a, b)
                                        : values.boolean(rationalOf(a) == rationalOf(b));
  if (a.isConstant())
    return equalLeaves(b, a);
  if (!b.isConstant())
    return compare(Binary::Equal, a, b);
  mpq_class units = rationalOf(b) << a.fraction();
  if (units.get_den() != 1)
    return values.known(values.types.boolean(), 0, 0);
  return compare(Binary::Equal, a, values.constant(units.get_num(), a.fraction()));
}

Value Logic::equal(const Value &a, const Value &b) {
  if (!a.isAggregate())
    return equalLeaves(a, b);
  std::vector<Value> leaves;
  values.forEachLeaf(a, [&](const Value &leaf) { leaves.push_back(leaf); });
  auto next = leaves.begin();
  values.forEachLeaf(b, [&](const Value &leaf) {
    *next = equalLeaves(*next, leaf);
    ++next;
  });
  return reduceBalanced(std::move(leaves), [&](const Value &x, const Value &y) {
    return arithmetic.onUnits(Binary::And, x, y);
  });
}

Value Logic::negate(const Value &a) {
  return withFacts(arithmetic.linear(Term{a, -1}, 1, 0, a.shape()),
                   {factsWhen(a, false), factsWhen(a, true)});
}

std::vector<Value> Logic::factsOfBoth(const Value &a, const Value &b, bool outcome) {
  std::vector<Value> facts = factsWhen(a, outcome);
  values.context.spend(facts.size() * (1 + factsWhen(b, outcome).size()) / 16);
  for (const Value &fact : factsWhen(b, outcome)) {
    if (auto known = findAbout(facts, fact); known != facts.end())
      *known = values.narrowed(fact,
                               lut::intersect(known->range(), fact.range()).value_or(fact.range()));
    else if (facts.size() < mostFacts)
      facts.push_back(fact);
  }
  return facts;
}

std::vector<Value> Logic::factsOfEither(const Value &a, const Value &b, bool outcome) {
  if (a.range().isSingle())
    return factsWhen(a.range().lo == int(outcome) ? a : b, outcome);
  if (!b.range().contains(int(outcome)))
    return factsWhen(a, outcome);
  std::vector<Value> facts;
  const std::vector<Value> &others = factsWhen(b, outcome);
  for (const Value &fact : factsWhen(a, outcome))
    if (auto other = findAbout(others, fact); other != others.end())
      facts.push_back(values.narrowed(rootOf(fact), lut::hull(fact.range(), other->range())));
  return facts;
}

Value Logic::join(const Value &a, const Value &b, bool needsBoth) {
  Facts facts{factsOfBoth(a, b, needsBoth), factsOfEither(a, b, !needsBoth)};
  if (!needsBoth)
    std::swap(facts.whenTrue, facts.whenFalse);
  if (a.range().isSingle() == b.range().isSingle())
    return withFacts(arithmetic.onUnits(needsBoth ? Binary::And : Binary::Or, a, b),
                     std::move(facts));
  const Value &fixed = a.range().isSingle() ? a : b, &open = a.range().isSingle() ? b : a;
  return withFacts(fixed.range().lo == int(needsBoth)
                       ? circuit.adopt(circuit.emit(open), a.shape(), 0)
                       : values.known(a.shape(), !needsBoth, 0),
                   std::move(facts));
}

Value Logic::withoutFacts(const Value &a) {
  constexpr size_t fewFacts = 8;
  if (!a.isScalar() || factsWhen(a, true).size() + factsWhen(a, false).size() <= fewFacts)
    return a;
  return circuit.adopt(circuit.emit(a), a.shape(), 0);
}

Value Logic::select(const Value &condition, const Value &ifTrue, const Value &ifFalse) {
  values.context.spend();
  if (ifTrue == ifFalse)
    return ifTrue;
  if (!ifTrue.isAggregate())
    return selectLeaves(condition, ifTrue, ifFalse);
  const std::vector<Value> &first = values.children(ifTrue), &second = values.children(ifFalse);
  std::vector<Value> parts;
  parts.reserve(first.size());
  for (size_t i = 0; i < first.size(); ++i) {
    bool repeats = i > 0 && first[i] == first[i - 1] && second[i] == second[i - 1];
    parts.push_back(first[i] == second[i] ? first[i]
                    : repeats             ? parts.back()
                                          : select(condition, first[i], second[i]));
  }
  return values.withChildren(ifTrue, std::move(parts));
}

Value Logic::selectLeaves(const Value &condition, const Value &ifTrue, const Value &ifFalse) {
  values.requireBinary(ifTrue);
  values.requireBinary(ifFalse);
  unsigned fraction = std::max(ifTrue.fraction(), ifFalse.fraction());
  if (condition.range().isSingle()) {
    bool outcome = condition.range().lo != 0;
    Value chosen = circuit.refine(outcome ? ifTrue : ifFalse, condition, outcome);
    return values.withoutConstants(arithmetic.rescale(chosen, fraction));
  }

  Value a = circuit.refine(ifTrue, condition, true), b = circuit.refine(ifFalse, condition, false);
  auto scaled = [&](const Value &choice) {
    return lut::scaleRange(choice.range(), powerOfTwo(fraction - choice.fraction()));
  };
  Range range = lut::hull(scaled(a), scaled(b));
  if (range.isSingle())
    return values.known(a.shape(), range.lo, fraction);
  if (rootOf(a) == rootOf(b))
    return circuit.adopt(circuit.emit(rootOf(a)), a.shape(), fraction, range);
  mlir::Value choice = circuit.emit(condition);
  mlir::Value first = emitRoot(a, fraction), second = emitRoot(b, fraction);
  return circuit.adopt(circuit.builder.select(circuit.here(), choice, first, second), a.shape(),
                       fraction, range);
}

} // namespace lutc::frontend
