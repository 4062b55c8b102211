#include "frontend/Values/Logic.h"

namespace lutc::frontend {

using lut::Binary;

namespace {

/// These bound the cost of each link in a long chain of conditions.
constexpr size_t mostFacts = 1024, mostDifferences = 32;

/// `condition` has just been made, and nothing else holds it. Even one whose outcome is known keeps
/// its facts: terms that cancel can decide it without narrowing what it compared.
Value withFacts(Value condition, Facts facts) {
  if (!facts.whenTrue.empty() || !facts.whenFalse.empty())
    const_cast<Scalar &>(condition.scalar()).facts = std::make_unique<Facts>(std::move(facts));
  return condition;
}

bool isSeveral(mlir::Value value) {
  auto sum = value.getDefiningOp<lut::SumOp>();
  return sum && sum.getNumOperands() > 1;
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
  auto learn = [&](Knowledge &known, const Value &subject, const Range &bounds) {
    std::optional<Range> range = lut::intersect(subject.range(), bounds);
    if (range && *range != subject.range() && !subject.isBool())
      known.ranges.push_back(values.narrowed(subject, std::move(*range)));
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
  Facts facts = factsOf(kind, left, right);
  if (isSeveral(first) || isSeveral(second) ||
      !(left.range().isSingle() || right.range().isSingle())) {
    Range gap = lut::addRange(left.range(), lut::scaleRange(right.range(), -1));
    bool isLess = kind == Binary::Less;
    facts.whenTrue.differences = {{first, second, isLess ? Range{gap.lo, -1} : Range{0, 0}}};
    if (isLess)
      facts.whenFalse.differences = {{first, second, {0, gap.hi}}};
  }
  return withFacts(circuit.adopt(result, shape, 0), std::move(facts));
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

/// Members side by side in the bits of one number take one comparison, which is far cheaper than
/// one or two for each.
std::vector<std::pair<Value, Value>> Logic::packLeaves(llvm::ArrayRef<Value> left,
                                                       llvm::ArrayRef<Value> right) {
  constexpr unsigned widestWord = 256;
  std::vector<std::pair<Value, Value>> words;
  std::vector<Term> first, second;
  unsigned used = 0;
  auto endWord = [&] {
    if (!first.empty())
      words.emplace_back(arithmetic.linear(std::exchange(first, {}), 0, 0),
                         arithmetic.linear(std::exchange(second, {}), 0, 0));
    used = 0;
  };
  for (auto [x, y] : llvm::zip_equal(llvm::reverse(left), llvm::reverse(right))) {
    if (x.isDecimal() || y.isDecimal()) {
      endWord();
      words.emplace_back(x, y);
      continue;
    }
    unsigned fraction = std::max(x.fraction(), y.fraction());
    Value p = arithmetic.rescale(rootOf(x), fraction), q = arithmetic.rescale(rootOf(y), fraction);
    unsigned bits = bitLength(lut::hull(p.range(), q.range()).size() - 1);
    if (used + bits > widestWord)
      endWord();
    first.push_back({std::move(p), powerOfTwo(used)});
    second.push_back({std::move(q), powerOfTwo(used)});
    used += bits;
  }
  endWord();
  std::ranges::reverse(words);
  return words;
}

Value Logic::precedes(const Value &a, const Value &b) {
  struct Order {
    Value isLess, isEqual;
  };
  std::vector<Value> left, right;
  values.forEachLeaf(a, [&](const Value &leaf) { left.push_back(circuit.refine(leaf)); });
  values.forEachLeaf(b, [&](const Value &leaf) { right.push_back(circuit.refine(leaf)); });
  if (left.size() == 1)
    return less(left.front(), right.front());
  std::vector<Order> orders;
  for (const auto &[x, y] : packLeaves(left, right))
    orders.push_back({less(x, y), equalLeaves(x, y)});
  auto both = [&](const Value &x, const Value &y) { return arithmetic.onUnits(Binary::And, x, y); };
  Value result = reduceBalanced(std::move(orders), [&](const Order &first, const Order &second) {
                   return Order{arithmetic.onUnits(Binary::Or, first.isLess,
                                                   both(first.isEqual, second.isLess)),
                                both(first.isEqual, second.isEqual)};
                 }).isLess;
  if (result.isConstant())
    return result;
  // Of all the members, only the first is known to be in order.
  Value isAfter = less(right.front(), left.front()), isBefore = less(left.front(), right.front());
  return withFacts(result, {factsWhen(isAfter, false), factsWhen(isBefore, false)});
}

Value Logic::negate(const Value &a) {
  return withFacts(arithmetic.linear(Term{a, -1}, 1, 0, a.shape()),
                   {factsWhen(a, false), factsWhen(a, true)});
}

Knowledge Logic::factsOfBoth(const Value &a, const Value &b, bool outcome) {
  Knowledge facts = factsWhen(a, outcome);
  const Knowledge &others = factsWhen(b, outcome);
  std::vector<Value> &ranges = facts.ranges;
  values.context.spend(ranges.size() * (1 + others.ranges.size()) / 16);
  for (const Value &fact : others.ranges) {
    if (auto known = findAbout(ranges, fact); known != ranges.end())
      *known = values.narrowed(fact,
                               lut::intersect(known->range(), fact.range()).value_or(fact.range()));
    else if (ranges.size() < mostFacts)
      ranges.push_back(fact);
  }
  llvm::append_range(
      facts.differences,
      llvm::ArrayRef(others.differences).take_front(mostDifferences - facts.differences.size()));
  return facts;
}

Knowledge Logic::factsOfEither(const Value &a, const Value &b, bool outcome) {
  if (a.range().isSingle())
    return factsWhen(a.range().lo == int(outcome) ? a : b, outcome);
  if (!b.range().contains(int(outcome)))
    return factsWhen(a, outcome);
  Knowledge facts;
  const Knowledge &own = factsWhen(a, outcome), &others = factsWhen(b, outcome);
  for (const Value &fact : own.ranges)
    if (auto other = findAbout(others.ranges, fact); other != others.ranges.end())
      facts.ranges.push_back(
          values.narrowed(rootOf(fact), lut::hull(fact.range(), other->range())));
  for (const auto &[left, right, range] : own.differences)
    for (const lut::Difference &other : others.differences) {
      bool isSwapped = other.left == right && other.right == left;
      if (facts.differences.size() < mostDifferences &&
          (isSwapped || (other.left == left && other.right == right)))
        facts.differences.push_back(
            {left, right, lut::hull(range, lut::scaleRange(other.range, isSwapped ? -1 : 1))});
    }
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

Value Logic::orEarlier(const Value &latest, const Value &earlier) {
  constexpr size_t recentFacts = 64;
  Value either = join(latest, earlier, false);
  if (Facts *facts = either.scalar().facts.get();
      facts && facts->whenFalse.ranges.size() > recentFacts)
    facts->whenFalse.ranges.resize(recentFacts);
  return either;
}

Value Logic::withoutFacts(const Value &a) {
  constexpr size_t fewFacts = 8;
  if (!a.isScalar() ||
      factsWhen(a, true).ranges.size() + factsWhen(a, false).ranges.size() <= fewFacts)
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
